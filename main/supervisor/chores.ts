import { setTimeout } from 'node:timers/promises';
import type { Log } from '../config/log.ts';

export interface Chore {
  name: string;
  pauseMs: number;
  work(): unknown;
}

/** Repeats a chore with a pause before each round, until `signal` aborts. Settles when the last round has ended. */
export async function repeat(
  { name, pauseMs, work }: Chore,
  signal: AbortSignal,
  log: Pick<Log, 'fault'>,
  wait?: () => Promise<void>,
): Promise<void> {
  let lastFault: string | null = null;
  while (await setTimeout(pauseMs, true, { signal }).catch(() => false)) {
    await wait?.();
    if (signal.aborted) return;
    try {
      await work();
      lastFault = null;
    } catch (error) {
      if (String(error) !== lastFault) log.fault(name, error);
      lastFault = String(error);
    }
  }
}
