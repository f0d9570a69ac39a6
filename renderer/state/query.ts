import { useCallback, useSyncExternalStore } from 'react';
import type { Area, Input, Method, Output } from '../../protocol/control.ts';
import { call, onEvent } from './bridge.ts';

export interface Query<T> {
  /** Undefined until the first answer. It stays while the next one is read, and after a failed read. */
  data: T | undefined;
  error: string | null;
  reload(): void;
}

interface Entry {
  query: Query<unknown>;
  watchers: Map<() => void, Area[]>;
}

/** A busy area changes hundreds of times a second; a person needs a few readings of it. */
const restMs = 150;
const unread: Query<never> = { data: undefined, error: null, reload: () => {} };
const entries = new Map<string, Entry>();

function open(key: string): Entry {
  const [method, input] = JSON.parse(key);
  const entry: Entry = { query: { ...unread, reload }, watchers: new Map() };
  let reading = false;
  let stale = false;

  async function reload() {
    stale = true;
    if (reading) return;
    reading = true;
    while (stale && entries.get(key) === entry) {
      stale = false;
      entry.query = await call(method, input).then(
        (data) => ({ data, error: null, reload }),
        (error: Error) => ({ ...entry.query, error: error.message }),
      );
      for (const notify of entry.watchers.keys()) notify();
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
    reading = false;
  }

  entries.set(key, entry);
  void reload();
  return entry;
}

onEvent((event) => {
  if (event.type !== 'changed') return;
  for (const { query, watchers } of entries.values()) {
    if (watchers.values().some((areas) => areas.includes(event.area))) query.reload();
  }
});

/** Reads a method, and again whenever one of `areas` changes. Equal queries share one read. A null input reads nothing. */
export function useQuery<M extends Method>(method: M, input: Input<M> | null, areas: Area[] = []): Query<Output<M>> {
  const key = input === null ? '' : JSON.stringify([method, input]);
  const watched = areas.join();
  const subscribe = useCallback(
    (notify: () => void) => {
      if (!key) return () => {};
      const { watchers } = entries.get(key) ?? open(key);
      watchers.set(notify, watched.split(',') as Area[]);
      return () => {
        watchers.delete(notify);
        if (watchers.size === 0) entries.delete(key);
      };
    },
    [key, watched],
  );
  return useSyncExternalStore(subscribe, () => entries.get(key)?.query ?? unread) as Query<Output<M>>;
}

export const useAgents = () => useQuery('agents.list', {}, ['agents']);
export const useQueue = () => useQuery('queue.list', {}, ['queue']);
export const useStatus = () => useQuery('status', {}, ['controls', 'settings']);
export const useSettings = () => useQuery('settings.get', {}, ['settings']);
