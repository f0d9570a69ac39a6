import type { Area } from '../../protocol/control.ts';
import type { Stall, StallCause } from '../../protocol/stalls.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { recordEvent } from '../ledger/record-event.ts';

/** Waits for one cause that follow each other this closely have one receipt. */
const sameWaitMs = 15 * 60_000;

/** A halt has receipts of its own. */
const summaries: Partial<Record<StallCause, string>> = {
  'rate-limit': 'Waited out a rate limit',
  overload: 'Waited for an overloaded provider',
  silence: 'Waited for a silent model',
  unreachable: 'Waited for a model that was out of reach',
  login: 'Waited for a new login',
  refusal: 'A failed model call cut the turn short',
  'no-hooks': 'Held, since its hooks were silent',
};

export type Stalls = ReturnType<typeof createStalls>;

/** A time of day, with its date unless that is today's. */
export function clockTime(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return new Date(at).toLocaleString('en-GB', { timeStyle: 'medium', ...(!isToday && { dateStyle: 'medium' }) });
}

/** What each agent is waiting out. Several of its calls can wait at once, and the oldest speaks for them. */
export function createStalls(changed: (area: Area) => void, ledger: Ledger) {
  const stalls = new Map<Stall, string>();
  const lastSeen = new Map<string, number>();
  const keyOf = (agent: string, { cause }: Stall) => `the wait of ${agent} (${cause})`;

  /** The story folds model calls into a count, so a wait gets a line of its own. */
  function record(agent: string, stall: Stall): void {
    const { cause, problem: note } = stall;
    const [key, summary] = [keyOf(agent, stall), summaries[cause]];
    const isNew = Date.now() - (lastSeen.get(key) ?? 0) > sameWaitMs;
    lastSeen.set(key, Date.now());
    if (summary && isNew)
      ledger.eventually(key, () =>
        recordEvent(ledger, {
          agent,
          point: 'before_model',
          decision: 'warn',
          reason: `stall.${cause}`,
          summary,
          note,
        }),
      );
  }

  return {
    /** Shows it until the function that this gives is called. */
    begin(agent: string, stall: Stall): () => void {
      record(agent, stall);
      stalls.set(stall, agent);
      changed('agents');
      return () => {
        if (!stalls.delete(stall)) return;
        lastSeen.set(keyOf(agent, stall), Date.now());
        changed('agents');
      };
    },
    of: (agent: string): Stall | null => [...stalls].find(([, owner]) => owner === agent)?.[0] ?? null,
  };
}
