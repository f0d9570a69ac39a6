import type { Reply, Request } from '../../protocol/actions.ts';
import { withLock } from '../../workspaces/locks.ts';
import type { Action, Channel, Dispatch, Guard, Maker, Ruling } from './action.ts';
import { authorize } from './authorize.ts';
import { carryOut } from './carry-out.ts';
import { deny, denyThrown, isPutOff } from './deny.ts';
import { harden } from './harden.ts';
import { type Held, replay } from './replay.ts';
import type { Stages } from './stages.ts';
import { validate } from './validate.ts';

/** Where an escalated action waits for a checker. */
export interface Escalations {
  enqueue(action: Action, ruling: Ruling, channel: Channel): Promise<Held | Reply>;
  awaitAnswer(held: Held, channel: Channel): Promise<Reply>;
}

/** The one way from a request to its effect. A checker's yes takes an escalated action on through `carryOut`. */
export function createDispatch(stages: Stages, guards: Guard[], queue: Escalations): Dispatch {
  async function admit(request: Request, maker: Maker, channel: Channel): Promise<Reply | Held> {
    const action = await harden(request, maker, stages.performers);
    const opinions = guards.map((guard) => () => guard(action, channel, dispatch));
    const ruling = await authorize(action, opinions, stages);
    if (ruling.verdict === 'deny') return deny(action, ruling, stages);
    if (ruling.verdict === 'escalate') return queue.enqueue(action, ruling, channel);
    return (await carryOut(action, ruling, stages)).reply;
  }

  async function answerTo(request: Request, channel: Channel): Promise<Reply> {
    // Stage 2. The payload is not an argument, so nothing in it can name the caller.
    const maker = stages.makerOf(channel.agentId);
    const answer = await withLock(
      'action-key',
      `${maker.id} ${request.key}`,
      async () => (await replay(request, maker, stages)) ?? admit(request, maker, channel),
    );
    return 'held' in answer ? queue.awaitAnswer(answer, channel) : answer;
  }

  async function dispatch(channel: Channel, raw: unknown): Promise<Reply> {
    let request: Request | undefined;
    let reply: Reply;
    try {
      request = validate(raw, channel);
      reply = await answerTo(request, channel);
    } catch (error) {
      reply = await denyThrown(error, channel, request, stages);
    }
    if (request && isPutOff(reply))
      void stages.events.emit('action.put-off', { agent: channel.agentId, key: request.key });
    return reply;
  }

  return dispatch;
}
