import { pointOf, type Reply, type Request } from '../../protocol/actions.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Decision } from '../../protocol/verdict.ts';
import { explained, isDiskFull, isStorageFailure } from '../store/failure.ts';
import type { Action, Channel, Ruling } from './action.ts';
import { cleaned, detailsOf, fieldsOf } from './describe.ts';
import { replyTo } from './replies.ts';
import type { Stages } from './stages.ts';

const passingRules = ['belay.halted', 'ledger.unwritable', 'disk.full', 'policy.invalid'];

/** A denial that says nothing of the action itself. It uses up neither its key nor a budget. */
export const isPutOff = ({ verdict, rule }: Reply): boolean => verdict === 'deny' && passingRules.includes(rule);

export async function deny(
  action: Action,
  ruling: Ruling,
  { ledger, redactorOf }: Pick<Stages, 'ledger' | 'redactorOf'>,
): Promise<Reply> {
  const details = await detailsOf(action, ruling.reason, redactorOf);
  const fields = { ...fieldsOf(action), decision: 'deny', reason: ruling.rule, policy: ruling.policy } as const;
  return replyTo({ ...ruling, args: undefined }, ledger.append(fields, details).seq);
}

/** A throw in stages 1 to 5. It is a denial even when the ledger cannot say so. */
export async function denyThrown(
  error: unknown,
  channel: Channel,
  request: Request | undefined,
  { ledger, redactorOf }: Pick<Stages, 'ledger' | 'redactorOf'>,
): Promise<Reply> {
  const { message } = explained(error);
  const rule = isStorageFailure(error) ? 'ledger.unwritable' : isDiskFull(error) ? 'disk.full' : 'pipeline.error';
  const decision: Decision =
    error instanceof Refusal
      ? { verdict: 'deny', rule: error.code, reason: message }
      : { verdict: 'deny', rule, reason: `It could not be evaluated: ${message}` };
  try {
    const summary = `Refused ${request?.kind ?? 'a request'}`;
    const details = await cleaned({ summary, note: decision.reason }, channel.agentId, redactorOf);
    const point = request ? pointOf(request.kind) : 'before_tool';
    const identity = `agent:${channel.agentId}`;
    const receipt = ledger.append(
      { identity, point, decision: 'deny', reason: decision.rule, kind: request?.kind },
      details,
    );
    return replyTo(decision, receipt.seq);
  } catch (failure) {
    const reason = `No receipt could be written: ${(failure as Error).message}`;
    return replyTo({ verdict: 'deny', rule: 'ledger.unwritable', reason }, null);
  }
}
