import type { Request } from '../../protocol/actions.ts';
import type { EndCause } from '../../protocol/approvals.ts';
import type { Area } from '../../protocol/control.ts';
import type { Change } from '../../protocol/diff.ts';
import type { Notice } from '../../protocol/notices.ts';
import type { Receipt } from '../../protocol/receipts.ts';
import type { StallCause } from '../../protocol/stalls.ts';

/** Each is a fact that is already on disk. What a consumer owes because of one, it can also find in the tables. */
export interface EventTable {
  /** An action went ahead. */
  'action.recorded': { action: Request & { maker: { id: string; adapter: string } }; receipt: Receipt };
  /** A passing fault refused it, so it may come again. */
  'action.put-off': { agent: string; key: string };
  'approval.queued': { approval: string; agent: string };
  /** It has a vote, and needs more. */
  'approval.voted': { approval: string; checker: string };
  'approval.ended': { approval: string; agent: string; cause: EndCause };
  /** The agent shows as idle once every consumer of this is done. */
  'turn.ended': { agent: string; checkpoint: string | undefined; message: string };
  /** The agent hears of its push once every consumer of this is done. */
  'change.pushed': { agent: string; remote: string; branch: string; commit: string; change: Change };
  'agent.changed-state': { agent: string };
  /** A model call that a turn hangs on has been answered, or has failed for good. */
  'model.answered': { agent: string; failure?: { status: number; what: string } };
  /** Such a call has begun. */
  'model.asked': { agent: string };
  /** Its turn has to wait, or has to wait once more. `what` stays true afterwards. */
  'agent.stalled': { agent: string; cause: StallCause; what: string };
  'message.waiting': { agent: string };
  /** Its process has ended, and not because Belay quit. */
  'run.ended': { agent: string };
  /** Someone other than the agent has changed its files, or is about to. */
  'worktree.changed': { agent: string };
  /** A task no longer needs this agent, which is to be put away. */
  'attempt.unwanted': { agent: string };
  /** A task's agent, which may never have been made, can't go on without a person. */
  'attempt.stuck': { agent: string; name: string; state: 'question' | 'failed' };
  /** Someone's role, passkeys or sessions have changed. */
  'checkers.changed': Record<string, never>;
  'notice.due': { notice: Notice };
  'ledger.writable': Record<string, never>;
  /** Clients should read this area again. */
  'area.changed': { area: Area };
}

type Consumer<N extends keyof EventTable> = (event: EventTable[N]) => unknown;

export type Events = ReturnType<typeof createEvents>;

/** Consumers of one event run side by side, so none may count on another. One that throws stops no other. */
export function createEvents(onFault: (during: string, error: unknown) => void) {
  const consumers = new Map<keyof EventTable, Set<Consumer<never>>>();
  return {
    /** Returns the way to stop listening. */
    on<N extends keyof EventTable>(name: N, consumer: Consumer<N>): () => void {
      const all = consumers.get(name) ?? new Set();
      consumers.set(name, all.add(consumer));
      return () => void all.delete(consumer);
    },
    /** Settles when every consumer is done, and never throws. */
    async emit<N extends keyof EventTable>(name: N, event: EventTable[N]): Promise<void> {
      const consume = async (consumer: Consumer<never>) => consumer(event as never);
      const all = [...(consumers.get(name) ?? [])];
      await Promise.all(all.map((consumer) => consume(consumer).catch((error) => onFault(`After ${name}`, error))));
    },
  };
}
