import { type KeyObject, sign, verify } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import type { Break, Witness } from './check.ts';
import { type Key, readKey } from './key.ts';
import type { Head } from './rows.ts';
import { readSealFile, writeSealFile } from './seal-folder.ts';

const Seal = z.object({ ledger: z.string(), length: z.int().nonnegative(), head: z.string(), signature: z.string() });
export type Seal = z.infer<typeof Seal>;

const signedPart = ({ ledger, length, head }: Omit<Seal, 'signature'>) =>
  Buffer.from(canonicalize({ ledger, length, head }) as string);

export function signSeal(key: Key, ledger: string, head: Head): { seal: Seal; text: string } {
  const claim = { ledger, length: head.seq, head: head.hash };
  const seal = { ...claim, signature: sign(null, signedPart(claim), key.privateKey).toString('base64') };
  return { seal, text: `${JSON.stringify(seal)}\n` };
}

export function writeSeal(home: string, key: Key, ledger: string, head: Head): Seal {
  const { seal, text } = signSeal(key, ledger, head);
  writeSealFile(home, 'seal.json', text);
  return seal;
}

/** Null unless the text is a seal that this key signed. */
export function signedSeal(text: string, publicKey: KeyObject): Seal | null {
  try {
    const seal = Seal.parse(JSON.parse(text.trim()));
    return verify(null, signedPart(seal), publicKey, Buffer.from(seal.signature, 'base64')) ? seal : null;
  } catch {
    return null;
  }
}

export const sealWitness = (seal: Seal): Witness => ({ name: 'the seal', seq: seal.length, hash: seal.head });

/** The first seal is written before the first receipt, so no crash leaves receipts without one. */
export const badSeal: Break = { firstBad: 1, problem: 'The seal is missing, or the key did not sign it.' };

/** This data folder's seal, if its key signed it. */
export function readSeal(home: string): Seal | null {
  const text = readSealFile(home, 'seal.json');
  const key = readKey(home);
  return key && text !== null ? signedSeal(text, key.publicKey) : null;
}
