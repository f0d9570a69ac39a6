import { readdir } from 'node:fs/promises';
import { statOf } from './files.ts';
import { type Git, onDisk, updateIndex } from './git.ts';
import type { Workspace } from './workspace.ts';

// A nested repository is in a snapshot as a link to its commit. Paths here are `latin1`.

export async function listLinks(git: Git): Promise<string[]> {
  const listing = await git(['ls-files', '-z', '--stage'], { encoding: 'latin1' });
  return [...listing.matchAll(/(?:^|\0)160000 \w+ 0\t([^\0]+)/g)].map(([, path = '']) => path);
}

/** Links whose folder has files but no repository any more. Git would go on passing over those files. */
export async function dissolvedLinks(ws: Workspace, links: string[]): Promise<string[]> {
  const dissolved = async (path: string) =>
    (await statOf(onDisk(ws.worktree, path)))?.isDirectory() &&
    !(await statOf(onDisk(ws.worktree, `${path}/.git`))) &&
    (await readdir(onDisk(ws.worktree, path))).length > 0;
  const answers = await Promise.all(links.map(dissolved));
  return links.filter((_, index) => answers[index]);
}

/**
 * Links a repository, and says whether it could. One with no commit cannot be linked, so it gets an entry for a file
 * that is not there: git then looks inside it as in a plain folder, and the next pass drops the entry.
 */
export async function linkOrOpen(git: Git, path: string): Promise<boolean> {
  try {
    await updateIndex(git, 'add', [path]);
    return true;
  } catch {
    const input = `100644 ${await git(['hash-object', '-w', '--stdin'])}\t${path}/.belay-placeholder\0`;
    // The cache would still report the folder as a repository.
    await git(['-c', 'core.untrackedCache=false', 'update-index', '-z', '--index-info'], { input, encoding: 'latin1' });
    return false;
  }
}
