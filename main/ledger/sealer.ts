import { randomUUID } from 'node:crypto';
import type { Verification } from '../../protocol/receipts.ts';
import type { Db } from '../store/open.ts';
import { forgetBreak, recordBreak, recordedBreak } from './break-record.ts';
import type { Chain } from './chain.ts';
import { type Break, earliest, forged, missing } from './check.ts';
import { diskAside } from './disk.ts';
import { notedHead, noteHead, ownRecord } from './head-note.ts';
import type { Key } from './key.ts';
import { genesis, type Head } from './rows.ts';
import { badSeal, readSeal, sealWitness, signSeal, writeSeal } from './seal.ts';
import { readSealFile } from './seal-folder.ts';

interface SealerNeeds {
  db: Db;
  home: string;
  key: Key;
  chain: Chain;
  /** Whether all that is committed is on disk. */
  isSynced(): boolean;
}

/**
 * Decides when the chain may be sealed: only after a whole check has passed, and no other connection has written since
 * it began. SQLite's data_version tells the second cheaply enough to ask before every receipt.
 */
export function openSealer({ db, home, key, chain, isSynced }: SealerNeeds) {
  const dataVersion = db.prepare<[], number>('PRAGMA data_version').pluck();
  const fresh = readSealFile(home, 'seal.json') === null && chain.head().seq === 0;
  let seal = fresh ? writeSeal(home, key, randomUUID(), genesis) : readSeal(home);
  /** The newest receipt known to be on disk. */
  let known: Head = notedHead(home, key) ?? (seal ? sealWitness(seal) : genesis);
  let found = recordedBreak(home);
  let recorded = found;
  let tailChecked: number | undefined;
  let checked: number | undefined;
  let sealing: Promise<void> | null = null;

  function note(fault: Break | null): void {
    found = earliest(fault, found);
    if (!found || found === recorded) return;
    recordBreak(home, found);
    recorded = found;
  }

  /** Catches a changed tail before a new receipt can grow over it. The whole check then finds where the change begins. */
  function checkTail(): void {
    const version = dataVersion.get();
    if (version === tailChecked || found) return;
    const head = chain.head();
    if (!seal) note(badSeal);
    else if (head.seq < known.seq) note(missing(head.seq + 1, ownRecord(known)));
    else note([known, head].flatMap((link) => (chain.holds(link) ? [] : forged(link.seq)))[0] ?? null);
    tailChecked = version;
  }

  /** Call outside any transaction. */
  function advance(): void {
    if (!isSynced()) return;
    const head = chain.head();
    checkTail();
    if (found || head.hash === known.hash) return;
    known = head;
    noteHead(home, key, head);
  }

  const trusted = () => !found && checked === dataVersion.get();
  advance();

  return {
    checkTail,
    advance,
    trusted,
    found: () => found,
    durable: () => known.seq,
    unsealed: () => Math.max(0, chain.head().seq - (seal?.length ?? 0)),

    async check(run: () => Promise<Verification>): Promise<Verification> {
      const version = dataVersion.get();
      const result = await run();
      checkTail();
      if (result.firstBad === null) checked = version;
      else note({ firstBad: result.firstBad, problem: result.problem as string });
      return { ...result, ...found, ok: !found };
    },

    /** Says whether there was anything to seal. */
    async seal(): Promise<boolean> {
      note(null);
      advance();
      if (sealing || !seal || known.seq === seal.length || !trusted()) return false;
      const next = signSeal(key, seal.ledger, known);
      sealing = diskAside('writeSeal', { home, text: next.text });
      try {
        await sealing;
        seal = next.seal;
      } finally {
        sealing = null;
      }
      return true;
    },
    idle: async () => void (await Promise.allSettled([sealing])),

    /** The break is forgotten last, so a crash on the way leaves it showing and the user can set it aside again. */
    beginAnew(first: Head): void {
      seal = writeSeal(home, key, randomUUID(), first);
      noteHead(home, key, first);
      forgetBreak(home);
      [known, found, recorded, tailChecked, checked] = [first, null, null, undefined, undefined];
    },
  };
}
export type Sealer = ReturnType<typeof openSealer>;
