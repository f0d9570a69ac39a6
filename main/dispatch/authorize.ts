import { type Decision, strictest } from '../../protocol/verdict.ts';
import type { Action, Channel } from './action.ts';
import type { Parts } from './parts.ts';

/** A decision, with the hash of the policy that was in force. */
export type Ruling = Decision & { policy: string };

/** Stage 4. */
export async function authorize(action: Action, channel: Channel, parts: Parts): Promise<Ruling> {
  const opinions: Decision[] = [];
  for (const guard of parts.guards) {
    const opinion = await guard(action, channel);
    if (opinion) opinions.push(opinion);
  }
  // Last, since a guard can hold the agent for hours while the policy changes.
  parts.refuseIfHalted(action.maker);
  const ruling = parts.judge(action);
  return { ...ruling, ...strictest<Decision>(ruling, ...opinions) };
}
