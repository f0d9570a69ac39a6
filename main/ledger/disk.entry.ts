import { closeSync, fdatasyncSync, openSync } from 'node:fs';
import Database from 'better-sqlite3';
import { serveJobs } from '../../workspaces/jobs.ts';
import { writeSealFile } from './seal-folder.ts';

const jobs = {
  /** The one step that SQLite's `synchronous = FULL` adds to a commit. SQLite holds no lock on this file. */
  async syncLog(database: string): Promise<void> {
    const log = openSync(`${database}-wal`, 'r');
    try {
      fdatasyncSync(log);
    } finally {
      closeSync(log);
    }
  },

  /** Moves the log's pages into the database, so that the log can start again. It waits for no lock. */
  async foldLog(database: string): Promise<void> {
    const db = new Database(database, { fileMustExist: true, timeout: 0 });
    try {
      db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE)');
    } finally {
      db.close();
    }
  },

  writeSeal: async ({ home, text }: { home: string; text: string }) => writeSealFile(home, 'seal.json', text),
};

export type DiskJobs = typeof jobs;
serveJobs(jobs);
