import type { Kind } from '../../protocol/actions.ts';
import { checkpoint } from '../../workspaces/checkpoint.ts';
import { digest } from '../store/fingerprint.ts';
import { type Action, performerOf, type Ruling, type Yes } from './action.ts';
import { detailsOf, fieldsOf } from './describe.ts';
import { type Reserved, recordUnsynced } from './record.ts';
import { replyTo } from './replies.ts';
import type { Reservations } from './reservations.ts';
import type { Stages } from './stages.ts';

declare const reserved: unique symbol;

/** Only `reserve` makes one, and `execute` takes nothing else. */
export interface Reservation extends Reserved {
  [reserved]: true;
}

/** The released actions whose outcome the agent reports. */
const tools: Kind[] = ['shell', 'file.read', 'file.write', 'net.fetch', 'tool.call'];

/** A tool's result is the outcome of its released action, once. */
function claimOutcome({ kind, args, maker }: Action, reservations: Reservations) {
  if (kind !== 'tool.result') return {};
  const released = reservations.get(maker.id, args.key);
  if (released?.state !== 'released') return {};
  reservations.finish(maker.id, args.key);
  return { of: released.receipt || undefined, outcome: args.ok ? 'ok' : 'failed', exit: args.exitCode } as const;
}

export interface SpentApproval {
  yes: Yes;
  /** Throws unless the approval was still pending. `heard` is whether a call is waiting for the answer. */
  spend(): { heard: boolean };
}

/** Stage 5, one durable transaction. Actions that arrive together share its sync to disk. */
export async function reserve(
  action: Action,
  ruling: Ruling,
  { ledger, reservations, performers, redactorOf, taint }: Stages,
  approval?: SpentApproval,
): Promise<Reservation> {
  const { maker } = action;
  const yes = approval?.yes;
  const details = await detailsOf(action, ruling.reason, redactorOf);
  const kept = ruling.checkpoint ? await checkpoint(maker.workspace) : undefined;
  const performed = performerOf(performers, action.kind) !== undefined;
  let written: Reservation | undefined;

  function write(): Reservation {
    const unheard = approval?.spend().heard === false;
    const receipt = ledger.append(
      {
        ...fieldsOf(action),
        ...claimOutcome(action, reservations),
        decision: ruling.verdict,
        reason: ruling.rule,
        policy: ruling.policy,
        checkpoint: kept,
        choices: yes?.voted?.choices,
        ...(yes && { identity: yes.checker, agent: maker.id, approval: yes.id, digest: yes.push && digest(yes.push) }),
      },
      details,
    );
    const reply = replyTo(ruling, receipt.seq, yes && { id: yes.id, state: 'approved' });
    const state = performed ? 'performing' : tools.includes(action.kind) ? 'released' : 'done';
    const progress = {
      state,
      receipt: receipt.seq,
      approval: yes?.id ?? null,
      // A stored reply that says `proceed` is a release that its caller has yet to fetch.
      reply: performed ? null : { ...reply, proceed: unheard },
    } as const;
    if (yes) reservations.advance(progress);
    else reservations.add(action, progress);
    taint(maker.id, ruling.taints ?? []);
    written = { action, receipt, reply, yes } as Reservation;
    return written;
  }

  // A yes is spent in the very turn in which it was last checked.
  if (yes) return ledger.transaction(write);
  return ledger.shared(write).catch((error: Error) => {
    if (written) recordUnsynced(written, error, { ledger, reservations });
    throw error;
  });
}
