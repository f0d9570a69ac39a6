import type { Db } from '../store/open.ts';

/** Pause all. It is stored, so that a restart releases nobody. */
export function openPause(db: Db) {
  let lifted = db.prepare('SELECT 1 FROM pause').get() ? Promise.withResolvers<void>() : null;
  return {
    /** Resolves when the pause ends. Null when there is none. */
    lifted: () => lifted?.promise ?? null,
    set(paused: boolean): void {
      db.exec(paused ? 'INSERT OR IGNORE INTO pause VALUES (1)' : 'DELETE FROM pause');
      if (!paused) lifted?.resolve();
      lifted = paused ? (lifted ?? Promise.withResolvers()) : null;
    },
  };
}
