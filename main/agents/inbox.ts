import { setTimeout } from 'node:timers/promises';
import type { Delivery } from '../../protocol/agents.ts';
import { adapterFor } from '../adapters/index.ts';
import { argumentBytes } from '../adapters/instructions.ts';
import type { AgentSession } from '../adapters/session.ts';
import type { Events } from '../store/events.ts';
import type { AgentRecords } from './records.ts';
import type { AgentStates } from './state.ts';

/** How long a submitted message may take to begin a turn. One such as /clear begins none. */
const turnBeginsMs = 10_000;
/** The CLI answers these by itself, and no hook says so. */
const isCommand = (text: string) => /^\s*[/!]/.test(text);
const joined = (messages: string[]) => messages.join('\n\n');

interface InboxNeeds {
  agents: AgentRecords;
  states: AgentStates;
  events: Events;
  sessionOf(id: string): AgentSession | undefined;
}

export type Inbox = ReturnType<typeof createInbox>;

/** Messages for agents. Each is stored until its agent has taken it, so a stop or a crash on the way loses none. */
export function createInbox({ agents, states, events, sessionOf }: InboxNeeds) {
  const delivering = new Set<string>();
  /** The messages that an agent's program was started with, and has yet to take. */
  const carried = new Map<string, string[]>();
  const converses = (id: string) => adapterFor(agents.get(id).launch.agent).abilities.converses;
  const isParked = (id: string) => agents.find(id)?.parked === true;
  const isDue = (id: string) => states.isAtPrompt(id) && agents.get(id).inbox.length > 0;

  /** Until `done` holds, or the time is up. */
  async function until(done: () => boolean): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const stop = events.on('area.changed', () => done() && resolve());
    if (!done()) await Promise.race([promise, setTimeout(turnBeginsMs, null, { ref: false })]);
    stop();
  }

  function remove(id: string, taken: string[]): void {
    const inbox = [...agents.get(id).inbox];
    for (const text of taken) if (inbox.includes(text)) inbox.splice(inbox.indexOf(text), 1);
    agents.update(id, { inbox });
  }

  async function deliver(id: string): Promise<void> {
    if (delivering.has(id)) return;
    delivering.add(id);
    try {
      for (let session = sessionOf(id); session && isDue(id); session = sessionOf(id)) {
        const { inbox } = agents.get(id);
        // A person may answer a dialog, or the agent begin another turn, before the message is in.
        let hasBegun = false;
        const isRunning = () => sessionOf(id) === session;
        const stop = events.on('agent.changed-state', ({ agent }) => (hasBegun ||= agent === id && isRunning()));
        try {
          const text = joined(inbox);
          if (!(await session.send(text, () => isRunning() && states.isAtPrompt(id)))) continue;
          const goesAtOnce = isCommand(text) && isRunning();
          if (goesAtOnce) remove(id, inbox);
          await until(() => hasBegun || !isRunning() || !states.isAtPrompt(id));
          if (!goesAtOnce && (hasBegun || isRunning())) remove(id, inbox);
        } finally {
          stop();
        }
      }
    } finally {
      delivering.delete(id);
    }
  }

  function wake(id: string): void {
    if (isDue(id)) void events.emit('message.waiting', { agent: id });
  }

  function settleCarried(id: string, isTaken: boolean): void {
    const messages = carried.get(id);
    carried.delete(id);
    if (messages?.length && isTaken) remove(id, messages);
  }
  events.on('action.recorded', ({ action: { kind, maker } }) => kind === 'prompt' && settleCarried(maker.id, true));
  events.on('agent.changed-state', ({ agent }) => {
    const isIdle = states.isAtPrompt(agent) || states.isAsking(agent);
    if (isIdle || !states.isLive(agent)) settleCarried(agent, isIdle);
    wake(agent);
  });
  events.on('message.waiting', async ({ agent }) => {
    await deliver(agent);
    await events.emit('area.changed', { area: 'agents' });
    await events.emit('area.changed', { area: 'queue' });
  });

  return {
    /** An arbitrary command has no prompt, and is never typed into. */
    post(id: string, text: string, place: 'first' | 'last' = 'last'): Delivery {
      const { inbox, archived } = agents.get(id);
      if (archived || !converses(id)) return 'undeliverable';
      agents.update(id, { inbox: place === 'first' ? [text, ...inbox] : [...inbox, text] });
      // After the transaction that this may be part of.
      queueMicrotask(() => wake(id));
      return states.isAtPrompt(id) ? 'delivered' : 'waiting';
    },
    /** The text that a resumed program starts with: `lead`, and the messages that fit. The rest wait for its prompt. */
    carry(id: string, lead: string[]): string {
      const { inbox } = agents.get(id);
      const upTo = (count: number) => joined([...lead, ...inbox.slice(0, count)]);
      let count = 0;
      while (count < inbox.length && Buffer.byteLength(upTo(count + 1)) <= argumentBytes) count++;
      const text = upTo(count);
      carried.set(id, inbox.slice(0, count));
      if (isCommand(text)) settleCarried(id, true);
      return text;
    },
    /** It will take a message without a person's help: it runs, or is resumed for one. */
    isListening: (id: string) => (states.isLive(id) || isParked(id)) && converses(id),
    /** Settles once an agent that is at its prompt has been given its messages. */
    handedOver: (id: string) => until(() => agents.get(id).inbox.length === 0 || !(delivering.has(id) || isDue(id))),
    /** A message is about to begin a turn. */
    isDelivering: (id: string) => delivering.has(id) || isDue(id) || (isParked(id) && agents.get(id).inbox.length > 0),
  };
}
