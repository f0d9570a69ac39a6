import type { Events } from '../store/events.ts';

const calmAfterMs = 60_000;
/** With the shortest pause of a chore, ten seconds. */
const beatMs = 9500;

/**
 * Gives the wait before a chore. While no agent works and nothing has changed for a minute, all chores keep to one slow
 * beat, so that a machine at rest is seldom woken. Any change ends the wait.
 */
export function waitWhileCalm(events: Events, isAnyAtWork: () => boolean, closing: AbortSignal): () => Promise<void> {
  let changedAt = performance.now();
  let beat: (PromiseWithResolvers<void> & { timer: NodeJS.Timeout }) | undefined;

  function release(): void {
    clearTimeout(beat?.timer);
    beat?.resolve();
    beat = undefined;
  }
  closing.addEventListener('abort', release);
  events.on('area.changed', () => {
    changedAt = performance.now();
    release();
  });

  return async () => {
    if (closing.aborted || performance.now() - changedAt < calmAfterMs || isAnyAtWork()) return;
    beat ??= { ...Promise.withResolvers<void>(), timer: setTimeout(release, beatMs) };
    await beat.promise;
  };
}
