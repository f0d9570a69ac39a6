import { join } from 'node:path';
import { parentsOf, statOf, textOf } from './files.ts';
import { onDisk, splitNul, trustedGit, updateIndex, worktreeGit } from './git.ts';
import { listAgentIndex } from './private-repository.ts';
import type { Workspace } from './workspace.ts';

/** The tree that undo last put back. It leaves the agent's index alone, so that may not list the tree's files. */
export const restoredRef = (ws: Workspace): string => join(ws.trusted, 'refs', 'restored');

const trackedAndIgnored = ['--cached', '--ignored', '--exclude-standard'];
const latin1 = { encoding: 'latin1' } as const;

/**
 * An ignored file belongs in the snapshot exactly when the agent tracks it. This adds what it has force-added, and
 * drops what an earlier snapshot caught before it was ignored. Gives those that it tracks and that are not on disk.
 */
export async function reconcileIgnored(ws: Workspace): Promise<string[]> {
  const git = worktreeGit(ws);
  const [tracked, held] = await Promise.all([
    listAgentIndex(ws, trackedAndIgnored),
    git(['ls-files', '-z', ...trackedAndIgnored], latin1).then((listing) => new Set(splitNul(listing))),
  ]);
  const wanted = new Set(tracked?.filter((path) => !/(^|\/)(\.\.?|\.git|)(\/|$)/i.test(path)) ?? held);
  let dropped = held.difference(wanted);
  const restored = dropped.size ? (await textOf(restoredRef(ws))).trim() : '';
  if (restored) {
    const listing = await trustedGit(ws)(['ls-tree', '-r', '-z', '--name-only', restored], latin1);
    dropped = dropped.difference(new Set(splitNul(listing)));
  }
  const absent = wanted.difference(held);
  const found = await reappeared(ws, [...absent]);
  await updateIndex(git, 'remove', [...dropped]);
  await updateIndex(git, 'add', found);
  return [...absent.difference(new Set(found))];
}

/** The absent paths that are files again. */
export async function reappeared(ws: Workspace, absent: string[]): Promise<string[]> {
  const stat = (path: string) => statOf(onDisk(ws.worktree, path));
  const found = await Promise.all(
    absent.map(async (path) => {
      const stats = await stat(path);
      if (!stats?.isFile() && !stats?.isSymbolicLink()) return [];
      const parents = await Promise.all(parentsOf(path).map(stat));
      return parents.every((parent) => parent?.isDirectory()) ? [path] : [];
    }),
  );
  return found.flat();
}
