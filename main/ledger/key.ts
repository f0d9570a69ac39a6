import {
  createHmac,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  hkdfSync,
  type KeyObject,
} from 'node:crypto';
import { readSealFile, sealFolder, writeSealFile } from './seal-folder.ts';

export interface Key {
  privateKey: KeyObject;
  publicKey: KeyObject;
  /** Stored beside each receipt. It tells the unsealed tail that a crash leaves from one that was forged. */
  mac(hash: string): Buffer;
}

export function readKey(home: string): Key | null {
  const pem = readSealFile(home, 'key.pem');
  try {
    return pem === null ? null : keyFrom(createPrivateKey(pem));
  } catch (cause) {
    throw new Error(`key.pem in ${sealFolder(home)} is damaged. Restore it, or delete it and set the chain aside.`, {
      cause,
    });
  }
}

export function createKey(home: string): Key {
  const { privateKey } = generateKeyPairSync('ed25519');
  writeSealFile(home, 'key.pem', privateKey.export({ type: 'pkcs8', format: 'pem' }) as string);
  return keyFrom(privateKey);
}

function keyFrom(privateKey: KeyObject): Key {
  const material = privateKey.export({ type: 'pkcs8', format: 'der' });
  const secret = Buffer.from(hkdfSync('sha256', material, '', 'belay receipt mac', 32));
  return {
    privateKey,
    publicKey: createPublicKey(privateKey),
    mac: (hash) => createHmac('sha256', secret).update(hash).digest().subarray(0, 16),
  };
}
