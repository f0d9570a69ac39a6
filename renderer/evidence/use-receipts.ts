import { useRef, useState } from 'react';
import type { Evidence } from '../../protocol/receipts.ts';
import { call } from '../state/bridge.ts';
import { useQuery } from '../state/query.ts';
import { toastFailure } from '../ui/toast.tsx';
import type { Filter } from './show-evidence.ts';

export const pageSize = 200;

/** Receipts with a seq above `after` and below `before`. */
export interface Bounds {
  after: number;
  before?: number;
}

/** Newest first. While `reading`, the rows stand still and newer ones are only counted. */
export function useReceipts(filter: Filter, { after, before }: Bounds, reading: boolean) {
  const live = useQuery('evidence.list', { ...filter, before, limit: pageSize }, ['evidence']);
  const [held, setHeld] = useState<{ rows: Evidence[]; ended: boolean } | null>(null);
  const paging = useRef(false);
  const inBounds = (page: Evidence[]) => page.filter(({ seq }) => seq > after);
  const newest = live.data && inBounds(live.data);
  if (reading && !held && newest?.length) setHeld({ rows: newest, ended: newest.length < pageSize });
  if (!reading && held) setHeld(null);

  async function readOlder() {
    if (!held || held.ended || paging.current) return;
    paging.current = true;
    try {
      const page = inBounds(await call('evidence.list', { ...filter, before: held.rows.at(-1)?.seq, limit: pageSize }));
      setHeld((now) => (now === held ? { rows: [...held.rows, ...page], ended: page.length < pageSize } : now));
    } catch (error) {
      toastFailure(error as Error);
    }
    paging.current = false;
  }

  const rows = held?.rows ?? newest;
  const unseen = newest?.filter(({ seq }) => seq > (rows?.[0]?.seq ?? 0)).length ?? 0;
  return { rows, unseen, readOlder, error: live.error, reload: live.reload };
}
