import type { Change } from '../protocol/diff.ts';
import { baseOf, startOf } from './base.ts';
import { isAncestor, readable, trustedGit } from './git.ts';
import { explained } from './health.ts';
import { inTurn } from './in-turn.ts';
import { isRebasing, listAgentIndex } from './private-repository.ts';
import { targetTip } from './repository.ts';
import { snapshot } from './snapshot.ts';
import { applyExactly, editsBetween, mergeTrees, treeOf } from './trees.ts';
import type { Workspace } from './workspace.ts';

export type Plan =
  { state: 'empty' } | { state: 'conflict'; paths: string[]; advice: string } | { state: 'ready'; change: Change };

/** What there is to review. It waits for a landing in progress, which moves the base. */
export const planChange = (ws: Workspace): Promise<Plan> => inTurn(ws.root, () => explained(ws, plan(ws)));

async function plan(ws: Workspace): Promise<Plan> {
  const [tree, tip, unfinished] = await Promise.all([snapshot(ws), targetTip(ws), unfinishedMerge(ws)]);
  if (unfinished) return unfinished;
  const ready = (from: string, to: string): Plan =>
    from === to
      ? { state: 'empty' }
      : { state: 'ready', change: { repo: ws.repo, target: ws.target, from, to, snapshot: tree } };

  const base = await baseOf(ws, tip);
  if (base.tree === tree || (await applyExactly(ws, { from: base.tree, to: tree }, tip))) return ready(base.tree, tree);
  const tipTree = await treeOf(ws, tip);
  const merged = await mergeTrees(ws, base.tree, tipTree, tree);
  if (merged.tree) return ready(tipTree, merged.tree);
  // The target is behind the agent, so no merge could help: show the whole difference.
  if (await isAncestor(trustedGit(ws), tip, base.anchor)) return ready(tipTree, tree);
  const origin = `origin/${ws.target}`;
  const word = /^[\w./-]+$/.test(origin) ? origin : `'${origin.replaceAll("'", "'\\''")}'`;
  return {
    state: 'conflict',
    paths: merged.conflicts,
    advice: `${ws.target} has moved and conflicts with your work${inPaths(merged.conflicts)}. Commit your work, run \`git fetch origin && git merge ${word}\`, resolve the conflicts, commit, and propose again.`,
  };
}

/** Conflict markers and half-replayed commits are not a diff to review. */
async function unfinishedMerge(ws: Workspace): Promise<Plan | null> {
  const unmerged = (await listAgentIndex(ws, ['--unmerged'])) ?? [];
  const paths = [...new Set(unmerged.map((entry) => readable(entry.slice(entry.indexOf('\t') + 1))))];
  const rebasing = await isRebasing(ws);
  if (!rebasing && paths.length === 0) return null;
  const advice = rebasing
    ? `Your rebase is not finished${inPaths(paths)}. Resolve any conflicts, \`git add\` them, run \`git rebase --continue\`, and propose again.`
    : `You have unresolved conflicts${inPaths(paths)}. Resolve them, \`git add\` them, commit, and propose again.`;
  return { state: 'conflict', paths, advice };
}

const inPaths = (paths: string[]) => (paths.length ? ` in ${listPaths(paths)}` : '');

export const listPaths = (paths: string[]): string =>
  paths.slice(0, 10).join(', ') + (paths.length > 10 ? ` and ${paths.length - 10} more` : '');

/** All that the agent has changed and not landed, whether or not it would merge. */
export async function liveRange(ws: Workspace): Promise<{ from: string; to: string }> {
  const [to, tip] = await Promise.all([snapshot(ws), targetTip(ws).catch(() => startOf(ws))]);
  return { from: (await baseOf(ws, tip)).tree, to };
}

/** A rename counts as both of its paths. */
export const changedPaths = async (ws: Workspace, from: string, to: string): Promise<string[]> =>
  (await editsBetween(trustedGit(ws), from, to)).map(({ path }) => readable(path));
