import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

type Name = 'key.pem' | 'seal.json' | 'break.json' | 'head' | 'set-aside';

/** What vouches for the chain lives outside the database. */
export const sealFolder = (home: string): string => join(home, 'seal');

export function readSealFile(home: string, name: Name): string | null {
  const file = join(sealFolder(home), name);
  return existsSync(file) ? readFileSync(file, 'utf8') : null;
}

/** After a crash the file is the old one or the new one, never half of either. */
export function writeSealFile(home: string, name: Name, text: string): void {
  const file = join(sealFolder(home), name);
  mkdirSync(sealFolder(home), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
  const folder = openSync(sealFolder(home), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
