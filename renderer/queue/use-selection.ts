import { useEffect, useRef, useState } from 'react';
import type { Approval } from '../../protocol/approvals.ts';
import { navigate, useNavigation } from '../state/navigation.ts';
import { groupQueue } from './groups.ts';

/** Where the checker was when they left the view. They return to it only if it still waits. */
let left: string | null = null;

export type Selection = ReturnType<typeof useSelection>;

/** The selection moves only when the checker moves it or decides: never because a row came or went. */
export function useSelection(pending: Approval[]) {
  const id = useNavigation((place) => place.approval);
  // The list is read a moment after a decision, and meanwhile must not offer that row again.
  const [decided, setDecided] = useState(new Set<string>());
  const [proposalsAsked, setProposalsAsked] = useState(false);
  const { groups, needed, proposals } = groupQueue(pending.filter((row) => !decided.has(row.id)));
  const proposalsOpen = proposalsAsked || proposals.some((row) => row.id === id);
  const rows = proposalsOpen ? [...needed, ...proposals] : needed;
  const select = (approval: string | null) => navigate({ approval });

  const first = (rows.find((row) => row.id === left) ?? needed[0])?.id;
  useEffect(() => {
    if (id === null && first) navigate({ approval: first });
  }, [id, first]);
  useEffect(
    () => () => {
      left = useNavigation.getState().approval;
      navigate({ approval: null });
    },
    [],
  );

  const latest = useRef(rows);
  latest.current = rows;

  return {
    id,
    groups,
    needed,
    proposals,
    proposalsOpen,
    select,
    toggleProposals() {
      setProposalsAsked(!proposalsOpen);
      if (proposals.some((row) => row.id === id)) select(null);
    },
    step(by: 1 | -1) {
      const at = rows.findIndex((row) => row.id === id);
      const next = rows[at < 0 ? 0 : at + by];
      if (next) select(next.id);
    },
    /** A decision may take long, so the checker may be elsewhere by now. */
    done(finished: string) {
      setDecided((before) => new Set(before).add(finished));
      if (useNavigation.getState().approval !== finished) return;
      const others = latest.current.filter((row) => row.id !== finished);
      const at = Math.max(
        0,
        rows.findIndex((row) => row.id === finished),
      );
      select((others[at] ?? others[0])?.id ?? null);
    },
  };
}
