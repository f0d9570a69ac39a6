import { randomUUID } from 'node:crypto';
import type { PathLike, Stats } from 'node:fs';
import { chmod, lstat, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Workspace } from './workspace.ts';

export const statOf = (path: PathLike): Promise<Stats | null> => lstat(path).catch(() => null);

/** A missing file reads as empty. */
export const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

export const entriesOf = (dir: string) => readdir(dir, { withFileTypes: true }).catch(() => []);

/** A crash leaves the old content or the new, and no lock. */
export async function replaceFile(ws: Workspace, path: string, content: string, flush = true): Promise<void> {
  const draft = join(ws.trusted, `scratch-${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, content, { flush });
  await rename(draft, path);
}

/** Lends an unused path that the agent cannot write, and removes whatever is put there. */
export async function withScratch<T>(ws: Workspace, work: (path: string) => Promise<T>): Promise<T> {
  const path = join(ws.trusted, `scratch-${randomUUID()}`);
  try {
    return await work(path);
  } finally {
    await rm(path, { recursive: true, force: true });
  }
}

/** Follows no symlink, and copes with read-only folders such as Go's module cache. */
export async function removeFolder(dir: string): Promise<void> {
  const remove = () => rm(dir, { recursive: true, force: true });
  const unlock = async (path: string): Promise<void> => {
    await chmod(path, 0o700);
    for (const entry of await entriesOf(path)) if (entry.isDirectory()) await unlock(join(path, entry.name));
  };
  await remove().catch(() => unlock(dir).then(remove));
}

/** The folders above a path in a tree, outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** For a message, which stays short however many there are. */
export const listPaths = (paths: string[]): string =>
  paths.slice(0, 10).join(', ') + (paths.length > 10 ? ` and ${paths.length - 10} more` : '');
