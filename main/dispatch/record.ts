import type { Reply } from '../../protocol/actions.ts';
import type { Performed } from './action.ts';
import { detailsOf, fieldsOf } from './describe.ts';
import type { Parts } from './parts.ts';
import type { Reservation } from './reserve.ts';

type Reserved = Pick<Reservation, 'action' | 'receipt' | 'reply' | 'yes'>;

export async function recordOutcome(
  { action, receipt, reply, yes }: Reserved,
  performed: Performed,
  parts: Parts,
): Promise<Reply> {
  const outcome = performed.failed ? 'failed' : 'ok';
  const details = await detailsOf(action, performed.note ?? 'Done.', parts);
  const answer = { ...reply, result: performed.result };
  parts.db.transaction(() => {
    const fields = { ...fieldsOf(action), ...performed.fields, of: receipt.seq, approval: yes?.id };
    const point = fields.point === 'before_tool' ? 'after_tool' : fields.point;
    parts.ledger.append({ ...fields, point, decision: 'allow', reason: `outcome.${outcome}`, outcome }, details);
    if (yes) parts.reservations.advance({ state: 'done', receipt: receipt.seq, approval: yes.id, reply: answer });
    else parts.reservations.finish(action.maker.id, action.key, answer);
  })();
  return answer;
}

/** Stage 7. A released action's outcome comes later, as a `tool.result`. */
export async function record(reservation: Reservation, performed: Performed | null, parts: Parts): Promise<Reply> {
  const reply = performed
    ? await recordOutcome(reservation, performed, parts).catch((error: Error) => ({
        // It has happened, so a denial would be untrue. The next start settles the reservation.
        ...reservation.reply,
        result: performed.result,
        reason: `This ran, but its outcome could not be recorded yet: ${error.message}`,
      }))
    : { ...reservation.reply, proceed: true };

  const contexts: (string | undefined)[] = [];
  for (const observer of parts.observers) {
    try {
      contexts.push(await observer(reservation.action, reservation.receipt));
    } catch (error) {
      console.error(`After receipt ${reservation.receipt.seq}: ${(error as Error).message}`);
    }
  }
  const context = contexts.filter(Boolean).join('\n\n');
  return context ? { ...reply, context } : reply;
}
