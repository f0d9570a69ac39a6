import { type KeyObject, sign, verify } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import type { Key } from './key.ts';
import type { Head } from './rows.ts';
import { writeSealFile } from './seal-folder.ts';

const Seal = z.object({ ledger: z.string(), length: z.int().nonnegative(), head: z.string(), signature: z.string() });
export type Seal = z.infer<typeof Seal>;

const signedPart = ({ ledger, length, head }: Omit<Seal, 'signature'>) =>
  Buffer.from(canonicalize({ ledger, length, head }) as string);

export function writeSeal(home: string, key: Key, ledger: string, head: Head): Seal {
  const claim = { ledger, length: head.seq, head: head.hash };
  const seal = { ...claim, signature: sign(null, signedPart(claim), key.privateKey).toString('base64') };
  writeSealFile(home, 'seal.json', `${JSON.stringify(seal)}\n`);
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
