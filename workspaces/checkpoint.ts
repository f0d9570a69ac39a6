import { join } from 'node:path';
import { parentsOf, replaceFile } from './files.ts';
import { isObjectId, resolveName, splitNul, trustedGit, worktreeGit } from './git.ts';
import { restoredRef } from './ignored.ts';
import { listLinks } from './nested.ts';
import { snapshot, withSnapshotIndex } from './snapshot.ts';
import { type Edit, editsBetween, withEdits } from './trees.ts';
import type { Workspace } from './workspace.ts';

export async function keep(ws: Workspace, tree: string): Promise<string> {
  await replaceFile(ws, join(ws.trusted, 'refs', 'checkpoints', tree), `${tree}\n`, false);
  return tree;
}

/** A snapshot that is kept for undo. The agent's index is not touched. */
export const checkpoint = async (ws: Workspace): Promise<string> => keep(ws, await snapshot(ws));

/** The edits from one tree to the other, less those that would overwrite what no checkpoint can hold. */
async function sparingUnsaved(ws: Workspace, from: string, to: string): Promise<Edit[]> {
  const git = worktreeGit(ws);
  const ignored = splitNul(await git(['ls-files', '-z', '--others'], { encoding: 'latin1' }));
  const unsaved = new Set([...ignored.map((path) => path.replace(/\/$/, '')), ...(await listLinks(git))]);
  const folders = new Set([...unsaved].flatMap(parentsOf));
  return (await editsBetween(trustedGit(ws), from, to)).filter(
    ({ path }) => !folders.has(path) && ![path, ...parentsOf(path)].some((each) => unsaved.has(each)),
  );
}

/** Puts the worktree's files back, and gives a checkpoint of what they were. Ignored files stay as they are. */
export function restoreCheckpoint(ws: Workspace, tree: string): Promise<string> {
  return withSnapshotIndex(ws, async (take) => {
    const before = await keep(ws, await take());
    if (!isObjectId(tree) || !(await resolveName(trustedGit(ws), `${tree}^{tree}`))) {
      throw new Error(`This agent has no checkpoint ${tree}. Choose one of its own receipts.`);
    }
    const restored = await withEdits(ws, before, await sparingUnsaved(ws, before, tree));
    await replaceFile(ws, restoredRef(ws), `${restored}\n`);
    await worktreeGit(ws)(['read-tree', '--reset', '-u', restored]);
    return before;
  });
}
