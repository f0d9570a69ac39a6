import { constants, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Witness } from './check.ts';
import type { Key } from './key.ts';
import type { Head } from './rows.ts';
import { readSealFile, sealFolder } from './seal-folder.ts';

const lineFor = (key: Key, { seq, hash }: Head) => `${seq} ${hash} ${key.mac(`${seq} ${hash}`).toString('hex')}`;

/**
 * Notes the newest receipt after each commit, so that a cut shows even among those not yet sealed. It is written in
 * place and never flushed: that costs microseconds and outlasts a kill. A power cut leaves it behind, which is harmless.
 */
export const noteHead = (home: string, key: Key, head: Head): void =>
  writeFileSync(join(sealFolder(home), 'head'), `${lineFor(key, head)}\n`, {
    flag: (constants.O_WRONLY | constants.O_CREAT) as never,
    mode: 0o600,
  });

export const ownRecord = ({ seq, hash }: Head): Witness => ({ name: "Belay's own record", seq, hash });

/** Null if the note is missing or torn. */
export function notedHead(home: string, key: Key): Witness | null {
  const [line = ''] = (readSealFile(home, 'head') ?? '').split('\n');
  const [seq, hash = ''] = line.split(' ');
  const head = { seq: Number(seq), hash };
  return line === lineFor(key, head) ? ownRecord(head) : null;
}
