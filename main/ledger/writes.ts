import { explained, isStorageFailure } from '../store/failure.ts';
import type { Db } from '../store/open.ts';

export type Writes = ReturnType<typeof openWrites>;

/** Writes that can fail for a while, on a full disk or a locked database. `changed` tells of an outage's start and end. */
export function openWrites(db: Db, changed: () => void, onFault: (during: string, error: unknown) => void) {
  let outage: { since: string; problem: string } | null = null;
  const owed = new Map<string, () => void>();

  function pay(name: string, write: () => void): boolean {
    try {
      write();
      owed.delete(name);
      return true;
    } catch (error) {
      if (isStorageFailure(error)) return false;
      // Waiting would not mend it.
      owed.delete(name);
      onFault(`Recording ${name}`, error);
      return false;
    }
  }

  const { immediate } = db.transaction((work: () => unknown) => work());

  /** Gives the cause in a sentence, and notes an outage if it is one. */
  function failed(thrown: unknown): Error {
    const error = explained(thrown);
    if (isStorageFailure(error) && outage?.problem !== error.message) {
      outage = { since: outage?.since ?? new Date().toISOString(), problem: error.message };
      changed();
    }
    return error;
  }

  return {
    failed,

    /** All of `work` is on disk on return, or none of it. */
    transaction<T>(work: () => T): T {
      try {
        return immediate(work) as T;
      } catch (error) {
        throw failed(error);
      }
    },

    /** For what has happened whether or not it can be written. Says if it was written now. After an outage it is tried again. */
    eventually(name: string, write: () => void): boolean {
      owed.set(name, write);
      return pay(name, write);
    },

    unwritable: () => outage?.problem ?? null,

    /** `recordOutage` throws for as long as the outage lasts. */
    catchUp(recordOutage: (since: string, problem: string) => void): void {
      if (outage) {
        recordOutage(outage.since, outage.problem);
        outage = null;
        changed();
      }
      for (const [name, write] of owed) if (!pay(name, write) && owed.has(name)) return;
    },
  };
}
