import { statfs } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { Stalls } from '../limits/stalls.ts';
import type { Dispatch } from '../pipeline/action.ts';
import { isPutOff } from '../pipeline/deny.ts';

const pause = { firstMs: 250, mostMs: 60_000, lookMs: 500 };
const leastFreeBytes = 2 ** 20;

export interface PatientNeeds {
  home: string;
  stalls: Stalls;
  /** Why nothing can run for this agent just now. */
  hindranceOf(agent: string): string | null;
}

/**
 * For callers that can wait for hours, and whose turn a denial would end for good. While a passing fault stops all
 * actions, a call is held, and then goes through the whole pipeline anew.
 */
export function patiently(dispatch: Dispatch, { home, stalls, hindranceOf }: PatientNeeds): Dispatch {
  const isFull = () =>
    statfs(home).then(
      ({ bavail, bsize }) => bavail * bsize < leastFreeBytes,
      () => false,
    );
  return async (channel, raw) => {
    if (!channel.patient) return dispatch(channel, raw);
    const { agentId, signal } = channel;
    for (let pauseMs = pause.firstMs; ; pauseMs = Math.min(pauseMs * 2, pause.mostMs)) {
      const reply = await dispatch(channel, raw);
      const isLeaving = (raw as { kind?: string } | null)?.kind === 'session.end';
      if (!isPutOff(reply) || isLeaving) return reply;
      const cause = hindranceOf(agentId) ?? 'A disk is full. Free some space.';
      const problem = `Its calls are held. ${cause} Once that is mended, it goes on by itself.`;
      const end = stalls.begin(agentId, { cause: 'halt', problem, retryAt: null });
      const rest = (ms: number) => setTimeout(ms, true, { signal }).catch(() => false);
      let isWaiting = await rest(pauseMs);
      while (isWaiting && (hindranceOf(agentId) || (await isFull()))) isWaiting = await rest(pause.lookMs);
      end();
      if (!isWaiting) return reply;
    }
  };
}
