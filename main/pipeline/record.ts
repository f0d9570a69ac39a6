import type { Reply } from '../../protocol/actions.ts';
import type { Receipt } from '../../protocol/receipts.ts';
import type { Action, Performed, Yes } from './action.ts';
import { detailsOf, fieldsOf } from './describe.ts';
import type { Stages } from './stages.ts';

export interface Reserved {
  action: Action;
  receipt: Receipt;
  reply: Reply;
  yes?: Yes;
}

function outcomeOf({ action, receipt, yes }: Reserved, outcome: 'ok' | 'failed', more?: Performed['fields']) {
  const fields = { ...fieldsOf(action), ...more, of: receipt.seq, approval: yes?.id };
  const point = fields.point === 'before_tool' ? 'after_tool' : fields.point;
  return { ...fields, point, decision: 'allow', reason: `outcome.${outcome}`, outcome } as const;
}

/** A reservation that was committed, and then could not be synced to disk, never ran. Its key may ask again. */
export function recordUnsynced(
  reserved: Reserved,
  { message }: Error,
  { ledger, reservations }: Pick<Stages, 'ledger' | 'reservations'>,
): void {
  const { action, receipt } = reserved;
  const stored = ledger.get(receipt.seq);
  if (stored?.hash !== receipt.hash) return;
  const details = { summary: stored.details?.summary ?? action.kind, note: `It did not run. ${message}` };
  ledger.eventually(`the outcome of ${receipt.hash}`, () =>
    ledger.transaction(() => {
      ledger.append(outcomeOf(reserved, 'failed'), details);
      reservations.remove(action.maker.id, action.key);
    }),
  );
}

/** It has happened, so a write that fails is no denial. */
export async function recordOutcome(
  reserved: Reserved,
  performed: Performed,
  { ledger, reservations, redactorOf }: Pick<Stages, 'ledger' | 'reservations' | 'redactorOf'>,
): Promise<Reply> {
  const { action, receipt, reply, yes } = reserved;
  const details = await detailsOf(action, performed.note ?? 'Done.', redactorOf).catch(() => undefined);
  const answer = { ...reply, result: performed.result };
  function write(): void {
    ledger.append(outcomeOf(reserved, performed.failed ? 'failed' : 'ok', performed.fields), details);
    if (yes) reservations.advance({ state: 'done', receipt: receipt.seq, approval: yes.id, reply: answer });
    else reservations.finish(action.maker.id, action.key, answer);
  }
  if (ledger.eventually(`the outcome of ${receipt.hash}`, () => ledger.transaction(write))) return answer;
  const unrecorded = {
    ...answer,
    reason: `This ran. Its outcome is not on record${ledger.unwritable() ? ` yet: ${ledger.unwritable()}` : '. The log says why.'}`,
  };
  reservations.answerMeanwhile(receipt.seq, unrecorded);
  return unrecorded;
}

/** Stage 7. A released action's outcome comes later, as a `tool.result`. */
export async function record(reservation: Reserved, performed: Performed | null, stages: Stages): Promise<Reply> {
  const { action, receipt } = reservation;
  const reply = performed
    ? await recordOutcome(reservation, performed, stages)
    : { ...reservation.reply, proceed: true };
  const [context] = await Promise.all([
    // It has gone ahead, so it does so without.
    stages.contextFor(action).catch(() => undefined),
    stages.events.emit('action.recorded', { action, receipt }),
  ]);
  return context ? { ...reply, context } : reply;
}
