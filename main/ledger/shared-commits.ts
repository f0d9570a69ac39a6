import { setImmediate } from 'node:timers/promises';
import { isStorageFailure } from '../store/failure.ts';
import type { Db } from '../store/open.ts';
import { diskAside } from './disk.ts';
import type { Writes } from './writes.ts';

/** About half the log at which SQLite would fold it by itself, on the supervisor's thread. */
const foldEveryWrites = 128;

interface Gathered {
  work(): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface SharedCommitNeeds {
  db: Db;
  writes: Pick<Writes, 'transaction' | 'failed'>;
  /** Runs once all that is committed is on disk, before any write is answered. */
  onSynced(): void;
}

/** Writes that wait together share one commit, and one sync to disk. Each is durable before its answer, and fails alone. */
export function openSharedCommits({ db, writes, onSynced }: SharedCommitNeeds) {
  const gathered: Gathered[] = [];
  let draining: Promise<void> | null = null;
  let isSynced = true;
  let unfolded = 0;

  function tryOne({ work, resolve, reject }: Gathered): () => void {
    try {
      const value = writes.transaction(work);
      return () => resolve(value);
    } catch (error) {
      // SQLite may have rolled back the others too.
      if (isStorageFailure(error) || !db.inTransaction) throw error;
      return () => reject(error);
    }
  }

  function commitUnsynced(all: Gathered[]): (() => void)[] {
    db.exec('PRAGMA synchronous = NORMAL');
    try {
      return writes.transaction(() => all.map(tryOne));
    } finally {
      db.exec('PRAGMA synchronous = FULL');
    }
  }

  async function sync(): Promise<void> {
    isSynced = false;
    try {
      await diskAside('syncLog', db.name);
    } catch (error) {
      throw writes.failed(Object.assign(error as Error, { code: 'SQLITE_IOERR_FSYNC' }));
    } finally {
      isSynced = true;
    }
    onSynced();
  }

  async function drain(): Promise<void> {
    do {
      await setImmediate();
      const all = gathered.splice(0);
      try {
        const answers = commitUnsynced(all);
        await sync();
        for (const answer of answers) answer();
      } catch (error) {
        for (const { reject } of all) reject(error);
      }
      unfolded += all.length;
      if (unfolded >= foldEveryWrites) {
        unfolded = 0;
        // The log starts again only if nothing was added meanwhile. On a full disk it stays as it is.
        await diskAside('foldLog', db.name).catch(() => {});
      }
    } while (gathered.length > 0);
    draining = null;
  }

  return {
    shared: <T>(work: () => T) =>
      new Promise<T>((resolve, reject) => {
        gathered.push({ work, resolve: resolve as Gathered['resolve'], reject });
        draining ??= drain();
      }),
    /** While this is false, a power cut could take the newest receipts back, so nothing may vouch for them. */
    isSynced: () => isSynced,
    settled: async () => void (await draining),
  };
}
