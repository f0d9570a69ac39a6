import type { StallCause } from '../../protocol/stalls.ts';
import { adapterFor } from '../adapters/index.ts';
import { clockTime, type Stalls } from '../limits/stalls.ts';
import type { Dispatch } from '../pipeline/action.ts';
import { askOnBehalf } from '../pipeline/ask-on-behalf.ts';
import type { Events, EventTable } from '../store/events.ts';
import type { Inbox } from './inbox.ts';
import type { AgentRecords } from './records.ts';
import type { AgentStates } from './state.ts';

/** Longer than such a CLI waits between its own tries. */
const givenUpMs = 10_000;
const wake = { firstMs: 5000, growth: 4, mostMs: 30 * 60_000 };
const goOn = 'From Belay: your last turn was cut short because a call to the model failed. Go on from where you were.';

interface CutTurnNeeds {
  agents: Pick<AgentRecords, 'get'>;
  states: Pick<AgentStates, 'isLive' | 'isAtPrompt'>;
  inbox: Pick<Inbox, 'post'>;
  stalls: Stalls;
  dispatch: Dispatch;
  events: Events;
}

type Failure = NonNullable<EventTable['model.answered']['failure']>;
const causeOf = ({ status }: Failure): StallCause => (status === 401 ? 'login' : 'refusal');

interface Cut {
  failure?: Failure;
  /** Turns in a row that ended so. */
  count: number;
  timer?: NodeJS.Timeout;
  hide?(): void;
}

/** A turn that ends on a failed model call is not finished work. It shows as a problem, and goes on if that can help. */
export function followCutTurns({ agents, states, inbox, stalls, dispatch, events }: CutTurnNeeds): void {
  const cuts = new Map<string, Cut>();

  /** Failures in a row, while the CLI tries again by itself. Claude Code does so for minutes. */
  const failing = new Map<string, { hide?(): void }>();

  function showFailing(agent: string, failure?: Failure): void {
    const before = failing.get(agent);
    failing.delete(agent);
    if (failure) {
      const stall = { cause: causeOf(failure), problem: accountOf(agent, failure), retryAt: null };
      failing.set(agent, { hide: before && stalls.begin(agent, stall, failure.what) });
    }
    before?.hide?.();
  }

  function accountOf(agent: string, { status, what }: Failure): string {
    const { id, login } = adapterFor(agents.get(agent).launch.agent);
    const signIn = login ? `Run \`belay login ${id}\`, or set a new key and restart Belay.` : 'Check its key.';
    return status === 401 ? `${what} ${signIn}` : what;
  }

  function callOff(agent: string): number {
    const { timer, hide, count = 0 } = cuts.get(agent) ?? {};
    clearTimeout(timer);
    hide?.();
    cuts.delete(agent);
    return count;
  }

  events.on('model.answered', ({ agent, failure }) => {
    const count = callOff(agent);
    showFailing(agent, failure);
    if (!failure) return;
    const turnEnd = { kind: 'turn.end', args: { message: '', background: false, forced: true } } as const;
    const endTurn = () => agents.get(agent).state === 'working' && askOnBehalf(dispatch, { agentId: agent }, turnEnd);
    const { failsSilently } = adapterFor(agents.get(agent).launch.agent).abilities;
    cuts.set(agent, { failure, count, timer: failsSilently ? setTimeout(endTurn, givenUpMs).unref() : undefined });
  });

  events.on('agent.stalled', ({ agent, cause }) => ['login', 'refusal'].includes(cause) || showFailing(agent));

  const goesOn = (agent: string) => cuts.has(agent) && cuts.set(agent, { count: callOff(agent) });
  events.on('action.recorded', ({ action: { kind, maker } }) => kind === 'prompt' && goesOn(maker.id));
  events.on('model.asked', ({ agent }) => states.isAtPrompt(agent) || goesOn(agent));

  events.on('turn.ended', ({ agent }) => {
    const { failure } = cuts.get(agent) ?? {};
    showFailing(agent);
    if (!failure) return;
    const count = callOff(agent);
    const { name } = agents.get(agent);
    const { status, what } = failure;
    const waitMs = status === 401 || status >= 500 ? Math.min(wake.firstMs * wake.growth ** count, wake.mostMs) : 0;
    const next = waitMs
      ? `Belay tries again at ${clockTime(Date.now() + waitMs)}.`
      : `Send ${name} a message to go on.`;
    cuts.set(agent, {
      count: count + 1,
      hide: stalls.begin(
        agent,
        {
          cause: causeOf(failure),
          problem: `Its turn was cut short. ${accountOf(agent, failure)} ${next}`,
          retryAt: waitMs ? new Date(Date.now() + waitMs).toISOString() : null,
        },
        what,
      ),
      timer: waitMs ? setTimeout(() => inbox.post(agent, goOn), waitMs).unref() : undefined,
    });
  });

  events.on('agent.changed-state', ({ agent }) => {
    if (!states.isLive(agent) || states.isAtPrompt(agent)) showFailing(agent);
    if (!states.isLive(agent)) callOff(agent);
  });
}
