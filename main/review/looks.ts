import { setTimeout } from 'node:timers/promises';

/** An agent is looked at again after this share of the time for which nothing has changed, within these bounds. */
const pause = { share: 1 / 4, leastMs: 1000, mostMs: 120_000 };

/** Agents that have long been quiet share one allowance: this part of the time, with at most this gap between looks. */
const resting = { afterMs: 60_000, share: 1 / 500, mostGapMs: 15_000 };

/** A card that is on show is read again at each change of the queue, and does not wait for a slow look. */
const glancing = { everyMs: 5000, mostMs: 500 };

export type Looks = ReturnType<typeof createLooks>;

/**
 * When each agent is reconciled. No event tells of an edit by hand or a commit on the target, so each is also looked
 * at now and then, the less often the longer it has been quiet. One that is slow holds up no other.
 */
export function createLooks(reconcile: (agent: string) => Promise<boolean>, closing: AbortSignal) {
  const quiet = new Map<string, { since: number; lookedAt: number }>();
  /** The look under way, and whether another must follow it. */
  const underWay = new Map<string, { again: boolean; done: Promise<void> }>();

  let restUntil = 0;

  function stir(agent: string): void {
    quiet.set(agent, { since: Date.now(), lookedAt: quiet.get(agent)?.lookedAt ?? 0 });
  }

  function look(agent: string): Promise<void> {
    const running = underWay.get(agent);
    if (running) {
      running.again = true;
      return running.done;
    }
    const entry = { again: true, done: Promise.resolve() };
    underWay.set(agent, entry);
    entry.done = (async () => {
      while (entry.again && !closing.aborted) {
        entry.again = false;
        if ((await reconcile(agent)) || !quiet.has(agent)) stir(agent);
        Object.assign(quiet.get(agent) ?? {}, { lookedAt: Date.now() });
      }
      underWay.delete(agent);
    })();
    return entry.done;
  }

  function isDue(agent: string): boolean {
    const { since = 0, lookedAt = 0 } = quiet.get(agent) ?? {};
    const pauseMs = Math.min(Math.max((lookedAt - since) * pause.share, pause.leastMs), pause.mostMs);
    return !underWay.has(agent) && Date.now() - lookedAt >= pauseMs;
  }

  return {
    /** Something may have changed, so the next looks come soon. */
    stir,
    now(agent: string): Promise<void> {
      stir(agent);
      return look(agent);
    },
    /** A person has opened its diff, and should not read one that no longer holds. */
    async glance(agent: string): Promise<void> {
      const isStale = Date.now() - (quiet.get(agent)?.lookedAt ?? 0) > glancing.everyMs;
      if (isStale && !underWay.has(agent))
        await Promise.race([look(agent), setTimeout(glancing.mostMs, null, { ref: false })]);
    },
    /** A few at a time, since starting git holds up the supervisor. */
    due(agents: string[]): void {
      const longestAgo = (a: string, b: string) => (quiet.get(a)?.lookedAt ?? 0) - (quiet.get(b)?.lookedAt ?? 0);
      const began = Date.now();
      const { rested = [], fresh = [] } = Object.groupBy(agents.filter(isDue).sort(longestAgo), (agent) =>
        began - (quiet.get(agent)?.since ?? began) > resting.afterMs ? 'rested' : 'fresh',
      );
      for (const agent of fresh.slice(0, 4)) void look(agent);
      if (!rested[0] || began < restUntil) return;
      restUntil = began + resting.mostGapMs;
      void look(rested[0]).then(() => {
        restUntil = began + Math.min((Date.now() - began) / resting.share, resting.mostGapMs);
      });
    },
    settled: async (agent?: string) =>
      void (await Promise.all(agent ? [underWay.get(agent)?.done] : [...underWay.values()].map(({ done }) => done))),
  };
}
