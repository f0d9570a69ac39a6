import { setTimeout } from 'node:timers/promises';
import type { Settings } from '../../../protocol/settings.ts';
import type { Providers } from '../../limits/providers.ts';
import { clockTime, type Stalls } from '../../limits/stalls.ts';
import type { Events } from '../../store/events.ts';
import type { Patience } from './trouble.ts';

const backoff = { firstMs: 1000, mostMs: 5 * 60_000 };
/** A reset can be days away, and the user may buy more meanwhile. */
const longestWaitMs = 60 * 60_000;
/** Timers stand still while the machine sleeps, so a long wait keeps looking at the clock. */
const lookMs = 30_000;

export interface PatienceNeeds {
  settings(): Settings;
  stalls: Stalls;
  providers: Providers;
  events: Events;
}

/** One agent's calls to one provider wait out what passes, and the person sees until when. */
export function createPatience(agent: string, provider: string, needs: PatienceNeeds): Patience {
  return {
    silenceMs: () => needs.settings().modelSilenceSeconds * 1000,
    async waitOut({ cause, what, resetsAt, holdsTurn }, failures, signal) {
      const ownMs = Math.min(backoff.firstMs * 2 ** (failures - 1), backoff.mostMs);
      // The jitter keeps agents that failed together from trying again together.
      const waitMs = Math.min(Math.max((resetsAt ?? 0) - Date.now(), ownMs), longestWaitMs) + Math.random() * 500;
      const at = Date.now() + waitMs;
      if (cause === 'rate-limit') needs.providers.limit(provider, at);
      const reset = resetsAt && resetsAt > at ? ` The limit resets at ${clockTime(resetsAt)}.` : '';
      const show = (next: string) =>
        needs.stalls.begin(
          agent,
          { cause, problem: `${what}${reset} ${next}`, retryAt: new Date(at).toISOString() },
          holdsTurn ? `${what}${reset}` : undefined,
        );
      const end = show(`Belay tries again at ${clockTime(at)}.`);
      while (Date.now() < at && !signal.aborted)
        await setTimeout(Math.min(at - Date.now(), lookMs), null, { signal }).catch(() => {});
      end();
      return show(`Belay asked again at ${clockTime(Date.now())}, and waits for the answer.`);
    },
    began: () => void needs.events.emit('model.asked', { agent }),
    ended: (failure) => void needs.events.emit('model.answered', { agent, failure }),
  };
}
