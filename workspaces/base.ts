import { join } from 'node:path';
import { replaceFile, textOf } from './files.ts';
import { isAncestor, splitLines, trustedGit } from './git.ts';
import { agentCommit } from './private-repository.ts';
import { mergeTrees, recordCommit, treeOf } from './trees.ts';
import { moveRefs, ownRef } from './user-refs.ts';
import type { Workspace } from './workspace.ts';

export interface Base {
  /** What the agent's next diff starts from. */
  tree: string;
  /** The newest commit of the target that the agent's own history holds, or the commit that it started from. */
  anchor: string;
}

const landedRef = (ws: Workspace) => join(ws.trusted, 'refs', 'landed');

export const startOf = async (ws: Workspace): Promise<string> =>
  (await textOf(join(ws.trusted, 'refs', 'start'))).trim();

/** Worked out afresh each time, so that it goes back when the agent aborts a merge or resets past it. */
export async function baseOf(ws: Workspace, tip: string): Promise<Base> {
  const git = trustedGit(ws);
  const anchor = await anchorOf(ws, tip);
  const anchorTree = await treeOf(ws, anchor);
  const record = (await textOf(landedRef(ws))).trim();
  if (!record) return { tree: anchorTree, anchor };

  const names = [`${record}^{tree}`, `${record}^1`, `${record}^2`];
  const [snapshot = '', anchorThen = '', landed = ''] = splitLines(await git(['rev-parse', ...names]));
  if (await isAncestor(git, anchor, anchorThen)) return { tree: snapshot, anchor };
  if (await isAncestor(git, landed, anchor)) return { tree: anchorTree, anchor };
  // The agent took in newer commits of the target, but not its own landing.
  const merged = await mergeTrees(ws, await treeOf(ws, anchorThen), snapshot, anchorTree);
  return { tree: merged.tree ?? anchorTree, anchor };
}

export async function anchorOf(ws: Workspace, tip: string): Promise<string> {
  const git = trustedGit(ws);
  const start = await startOf(ws);
  if (tip === start) return start;
  const heads = [await agentCommit(ws, 'HEAD'), await agentCommit(ws, 'MERGE_HEAD')].filter((id) => id !== null);
  const shared = heads.length ? await git(['merge-base', tip, ...heads], { accept: [1] }) : '';
  return shared && !(await isAncestor(git, shared, start)) ? shared : start;
}

/** One commit holds the landed snapshot and both of its landmarks, so that they change together. */
export async function recordLanding(ws: Workspace, landing: { snapshot: string; anchor: string; commit: string }) {
  await moveRefs(ws, [{ ref: ownRef(ws, 'landed'), to: landing.commit }]);
  const record = await recordCommit(ws, landing.snapshot, [landing.anchor, landing.commit], 'landed');
  await replaceFile(ws, landedRef(ws), `${record}\n`);
}
