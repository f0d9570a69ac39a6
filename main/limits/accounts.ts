import type { Args } from '../../protocol/actions.ts';
import type { Db } from '../store/open.ts';

export type Limit = Args<'budget.extend'>['limit'];

/** What one agent has spent, and what checkers have granted it beyond its budgets. */
export interface Account {
  id: string;
  used: Record<Limit, number>;
  extra: Record<Limit, number>;
  /** The running total that its CLI last reported. */
  reportedUsd: number;
  /** When its working time was last counted. Null while it is idle. */
  since: number | null;
  /** The fingerprints of its latest actions. */
  recent: string[];
  warned: Set<string>;
  /** Why a checker refused to extend a limit. It stands until the next prompt, so that the agent cannot nag. */
  refused: Map<Limit, string>;
  /** Its request in the queue, which all its held actions share. */
  asking: { limit: Limit; answer: Promise<string | null>; withdraw: AbortController } | null;
  /** The keys of this turn's calls that it waits on, which may be in the queue. */
  awaited: Set<string>;
  /** By key: what each tool call that has not gone ahead has added to `recent`. */
  charged: Map<string, string | undefined>;
}

export function openAccounts(db: Db, tokensOf: (agentId: string) => number) {
  const read = db.prepare<[string], number[]>(`
    SELECT actions, minutes, reported_usd, extra_tokens, extra_actions, extra_minutes FROM accounts WHERE agent_id = ?`);
  const write = db.prepare('INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?)');
  const open = new Map<string, Account>();

  function load(id: string): Account {
    const [actions = 0, minutes = 0, reportedUsd = 0, ...extra] = read.raw().get(id) ?? [];
    return {
      id,
      used: { tokens: tokensOf(id), actions, minutes, repeats: 0 },
      extra: { tokens: extra[0] ?? 0, actions: extra[1] ?? 0, minutes: extra[2] ?? 0, repeats: 0 },
      reportedUsd,
      since: null,
      recent: [],
      warned: new Set(),
      refused: new Map(),
      asking: null,
      awaited: new Set(),
      charged: new Map(),
    };
  }

  return {
    all: () => open.values(),
    of(id: string): Account {
      const account = open.get(id) ?? load(id);
      open.set(id, account);
      return account;
    },
    save({ id, used, reportedUsd, extra }: Account): void {
      write.run(id, used.actions, used.minutes, reportedUsd, extra.tokens, extra.actions, extra.minutes);
    },
  };
}
