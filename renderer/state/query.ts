import { type QueryClient, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { use, useState } from 'react';
import { hasRole, type Role } from '../../protocol/checker.ts';
import type { Area, Input, Method, Output } from '../../protocol/control.ts';
import { OnHost } from '../hosts/hosts.ts';
import { callOn, inBrowser } from './bridge.ts';

export interface Read<T> {
  /** Undefined until the first answer. It stays while the next one is read, and after a failed read. */
  data: T | undefined;
  error: string | null;
  reload(): void;
}

export function useResult<T>({ data, error, isPending, errorUpdateCount, refetch }: UseQueryResult<T>): Read<T> {
  // TanStack clears the error of a query without data at each new try, so a failure in a busy area would flicker.
  const [lastError, setLastError] = useState(error);
  if (error && error !== lastError) setLastError(error);
  const failure = isPending && errorUpdateCount > 0 ? lastError : error;
  return { data, error: failure?.message ?? null, reload: () => void refetch({ cancelRefetch: false }) };
}

const queryOf = <M extends Method>(method: M, input: Input<M> | null, areas: Area[], host?: string) => ({
  queryKey: [method, input, areas, host],
  queryFn: () => callOn(host)(method, input as Input<M>),
  meta: { areas },
});

/**
 * Reads a method, and again whenever one of `areas` changes, or every `everyMs` while the window shows.
 * Equal reads share one call. A null input reads nothing.
 */
export function useRead<M extends Method>(
  method: M,
  input: Input<M> | null,
  areas: Area[] = [],
  everyMs?: number,
): Read<Output<M>> {
  const host = use(OnHost);
  return useResult(
    useQuery<Output<M>>({ ...queryOf(method, input, areas, host), enabled: input !== null, refetchInterval: everyMs }),
  );
}

const agentAreas: Area[] = ['agents', 'settings'];
export const useAgents = () => useRead('agents.list', {}, agentAreas);
/** Before the first screen is drawn, so that it is drawn once. The answer is kept until then. */
export const readAgentsAhead = (client: QueryClient) =>
  client.prefetchQuery({ ...queryOf('agents.list', {}, agentAreas), gcTime: 5000 });
export const useQueue = () => useRead('queue.list', {}, ['queue']);
export const useStatus = () => useRead('status', {}, ['controls', 'settings']);
export const useSettings = () => useRead('settings.get', {}, ['settings']);

/** Whether this person has a role. It only spares them a refusal, since the supervisor checks each call. */
export function useMay(needed: Role): boolean {
  const { role = inBrowser ? 'viewer' : 'owner' } = useStatus().data ?? {};
  return hasRole({ role }, needed);
}
