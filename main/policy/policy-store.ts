import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { largestPolicyFile } from './policy-file.ts';

export const userFile = (home: string): string => join(home, 'policy.yaml');
export const repositoryFile = (repo: string): string => join(repo, '.belay', 'policy.yaml');
export const acceptedFile = (home: string, repo: string): string =>
  join(home, 'policies', `${hash('sha256', repo)}.json`);

/** The text of a repository's file that is in force, and the rules in it that a checker approved. */
const Accepted = z.object({ text: z.string(), approved: z.array(z.string()) });
export type Accepted = z.infer<typeof Accepted>;

/** Changes whenever the file does. Looking on each action, unlike a watcher, can miss no edit. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
  } catch (error) {
    return String(error);
  }
}

/** A missing file is an empty one. */
export function readText(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return '';
  if (!stats.isFile() || stats.size > largestPolicyFile) throw new Error(`${path} must be a file of at most 1 MB.`);
  const bytes = readFileSync(path);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding).decode(bytes).replace(/\r(?!\n)/g, '\n');
}

export function writeText(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, text, { flush: true, mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export function readAccepted(path: string): Accepted {
  try {
    return stampOf(path) ? Accepted.parse(JSON.parse(readFileSync(path, 'utf8'))) : { text: '', approved: [] };
  } catch {
    throw new Error(`${path} is damaged. Delete it, then approve the repository's policy again.`);
  }
}
