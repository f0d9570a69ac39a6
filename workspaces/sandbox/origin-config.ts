import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { View } from './view.ts';

async function configsUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const isGitDir = entries.some(({ name }) => name === 'HEAD');
  const found = entries.map((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return /^config(\.worktree)?$/.test(entry.name) ? [path] : [];
    return !isGitDir || /^(modules|worktrees)$/.test(entry.name) ? configsUnder(path) : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * The user's git folder is the agent's `origin`, and its config files may hold tokens in remote URLs and headers.
 * Git needs the main one to fetch, so that gets a stand-in, in `given`, with the repository's format alone.
 */
export async function coverOriginConfig(gitDir: string, given: string): Promise<Pick<View, 'hidden' | 'standIns'>> {
  const main = join(gitDir, 'config');
  const config = await readFile(main, 'utf8').catch(() => '');
  const format = config.match(/^\s*(objectformat|refstorage)\s*=\s*\w+/gim) ?? [];
  const standIn = join(given, 'origin-config');
  await writeFile(standIn, ['[core]', 'repositoryformatversion = 1', '[extensions]', ...format, ''].join('\n'));
  return { hidden: (await configsUnder(gitDir)).filter((path) => path !== main), standIns: { [main]: standIn } };
}
