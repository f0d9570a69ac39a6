import { type StallCause, stallLabels } from '../../protocol/stalls.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { recordEvent } from '../ledger/record-event.ts';
import type { Stalls } from '../limits/stalls.ts';
import type { Events } from '../store/events.ts';
import type { AgentRecords } from './records.ts';
import type { AgentStates } from './state.ts';

interface WaitNeeds {
  agents: Pick<AgentRecords, 'all'>;
  ledger: Ledger;
  states: Pick<AgentStates, 'isLive' | 'isAtPrompt'>;
  stalls: Pick<Stalls, 'of'>;
  events: Events;
}

/** The story folds model calls into a count, so a wait for the provider has a receipt at each end, however many tries it takes. */
export function recordWaits({ agents, ledger, states, stalls, events }: WaitNeeds): void {
  const waits = new Map<string, { cause: StallCause; seq?: number }>();
  let count = 0;
  const record = (write: () => void) => ledger.eventually(`wait ${++count}`, write);

  // What the last supervisor left open ends when its agent is found interrupted.
  for (const { id } of agents.all().filter(({ id }) => states.isLive(id))) {
    const [last] = ledger.list({ agent: id, point: 'before_model', verdict: 'warn', limit: 1 });
    const cause = (Object.keys(stallLabels) as StallCause[]).find((each) => last?.reason === `stall.${each}`);
    if (last && cause && ledger.find({ of: last.seq }).length === 0) waits.set(id, { cause, seq: last.seq });
  }

  function end(agent: string): void {
    const wait = waits.get(agent);
    if (!wait) return;
    waits.delete(agent);
    const summary = `No longer waiting: ${stallLabels[wait.cause]}`;
    record(() => recordEvent(ledger, { agent, point: 'after_model', reason: 'stall.over', of: wait.seq, summary }));
  }

  events.on('agent.stalled', ({ agent, cause, what }) => {
    if (waits.get(agent)?.cause === cause) return;
    end(agent);
    const wait: { cause: StallCause; seq?: number } = { cause };
    waits.set(agent, wait);
    const fields = { agent, point: 'before_model', decision: 'warn', reason: `stall.${cause}` } as const;
    record(() => {
      wait.seq = recordEvent(ledger, { ...fields, summary: `Had to wait: ${stallLabels[cause]}`, note: what }).seq;
    });
  });
  events.on('model.answered', ({ agent, failure }) => failure || end(agent));
  events.on('area.changed', ({ area }) => {
    if (area !== 'agents') return;
    // It was stopped, or its turn was interrupted.
    for (const agent of waits.keys())
      if (!states.isLive(agent) || (states.isAtPrompt(agent) && !stalls.of(agent))) end(agent);
  });
}
