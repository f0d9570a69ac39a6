import type { Stall } from '../../protocol/stalls.ts';
import type { Events } from '../store/events.ts';

export type Stalls = ReturnType<typeof createStalls>;

/** A time of day, with its date unless that is today's. */
export function clockTime(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return new Date(at).toLocaleString('en-GB', { timeStyle: 'medium', ...(!isToday && { dateStyle: 'medium' }) });
}

/** What each agent is waiting out. Several of its calls can wait at once, and the oldest speaks for them. */
export function createStalls(events: Events) {
  const changed = () => void events.emit('area.changed', { area: 'agents' });
  const stalls = new Map<Stall, string>();
  return {
    /** Shows it until the function that this gives is called. With a `what`, it is a wait for the agent's story. */
    begin(agent: string, stall: Stall, what?: string): () => void {
      stalls.set(stall, agent);
      if (what) void events.emit('agent.stalled', { agent, cause: stall.cause, what });
      changed();
      return () => void (stalls.delete(stall) && changed());
    },
    of: (agent: string): Stall | null => [...stalls].find(([, owner]) => owner === agent)?.[0] ?? null,
  };
}
