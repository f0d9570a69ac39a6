import { join } from 'node:path';
import { replaceFile } from './files.ts';
import { isObjectId, resolveName, trustedGit, worktreeGit } from './git.ts';
import { restoredRef } from './ignored.ts';
import { snapshot, withSnapshotIndex } from './snapshot.ts';
import type { Workspace } from './workspace.ts';

async function keep(ws: Workspace, tree: string): Promise<string> {
  await replaceFile(ws, join(ws.trusted, 'refs', 'checkpoints', tree), `${tree}\n`, false);
  return tree;
}

/** A snapshot that is kept for undo. The agent's index is not touched. */
export const checkpoint = async (ws: Workspace): Promise<string> => keep(ws, await snapshot(ws));

/** Puts the worktree's files back, and gives a checkpoint of what they were. Ignored files stay as they are. */
export function restoreCheckpoint(ws: Workspace, tree: string): Promise<string> {
  return withSnapshotIndex(ws, async (take) => {
    const before = await keep(ws, await take());
    if (!isObjectId(tree) || !(await resolveName(trustedGit(ws), `${tree}^{tree}`))) {
      throw new Error(`This agent has no checkpoint ${tree}. Choose one of its own receipts.`);
    }
    await replaceFile(ws, restoredRef(ws), `${tree}\n`);
    await worktreeGit(ws)(['read-tree', '--reset', '-u', tree]);
    return before;
  });
}
