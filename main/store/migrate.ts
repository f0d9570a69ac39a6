import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type Database from 'better-sqlite3';

export const versionOf = (db: Database.Database) => db.pragma('user_version', { simple: true }) as number;

/** Runs every step that is due in one transaction, so a failure leaves the version that the last release can open. */
export function migrate(db: Database.Database, home: string, steps: string[]): void {
  const from = versionOf(db);
  if (from === steps.length) return;
  if (from > 0) backUp(db, join(home, 'backups'), from);
  db.transaction(() => {
    for (const step of steps.slice(from)) db.exec(step);
    db.pragma(`user_version = ${steps.length}`);
  }).immediate();
}

function backUp(db: Database.Database, folder: string, version: number): void {
  const file = join(folder, `belay-v${version}.db`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  rmSync(file, { force: true });
  db.prepare('VACUUM INTO ?').run(file);
}
