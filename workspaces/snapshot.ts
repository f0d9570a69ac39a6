import { rm } from 'node:fs/promises';
import { type Git, joinNul, snapshotIndex, splitNul, worktreeGit } from './git.ts';
import { explained } from './health.ts';
import { type Ignored, reappeared, reconcileIgnored } from './ignored.ts';
import { inTurn } from './in-turn.ts';
import { indexStamp } from './private-repository.ts';
import type { Workspace } from './workspace.ts';

/** What the last snapshot of each workspace found, so that an unchanged worktree costs one `git status`. */
const last = new Map<string, { tree: string; stamp: string; ignored: Ignored }>();

const attempts = 3;
const latin1 = { encoding: 'latin1' } as const;

/** The tree of the worktree as it is now: committed, uncommitted and new files. */
export const snapshot = (ws: Workspace): Promise<string> => inTurn(ws.trusted, () => takeSnapshot(ws));

/** Runs work that rewrites the snapshot index, which it has to itself. `take` makes a snapshot meanwhile. */
export const withSnapshotIndex = <T>(ws: Workspace, work: (take: () => Promise<string>) => Promise<T>): Promise<T> =>
  inTurn(ws.trusted, async () => {
    await clearLock(ws);
    return work(() => takeSnapshot(ws)).finally(() => last.delete(ws.trusted));
  });

/** Only this process uses the index, one call at a time, so a lock is always from a crash. */
const clearLock = (ws: Workspace) => rm(`${snapshotIndex(ws)}.lock`, { force: true });

async function takeSnapshot(ws: Workspace, attempt = 1): Promise<string> {
  const before = last.get(ws.trusted);
  last.delete(ws.trusted);
  if (!before) await clearLock(ws);
  const git = worktreeGit(ws);
  const work = async () => {
    const stamp = await indexStamp(ws);
    const { removed, written } = await stageChanges(git, await reappeared(ws, before?.ignored));
    const settled =
      before?.stamp === stamp &&
      removed.length === 0 &&
      !written.some((path) => path.endsWith('.gitignore') || before.ignored.absent.has(path));
    const ignored = settled ? before.ignored : await reconcileIgnored(ws);
    const tree = settled && written.length === 0 ? before.tree : await git(['write-tree']);
    last.set(ws.trusted, { tree, stamp, ignored });
    return tree;
  };
  // A file that changes while git reads it fails one attempt.
  return attempt < attempts ? work().catch(() => takeSnapshot(ws, attempt + 1)) : explained(ws, work());
}

/** Not `git add`, which runs `git status` inside each nested repository, under that repository's own config. */
async function stageChanges(git: Git, also: string[]): Promise<{ removed: string[]; written: string[] }> {
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
  const entries = splitNul(await git(status, latin1)).filter((entry) => entry[1] !== ' ');
  const pathsOf = (wanted: (entry: string) => boolean) => entries.filter(wanted).map((entry) => entry.slice(3));
  const removed = pathsOf((entry) => entry[1] === 'D');
  const written = [...also, ...pathsOf((entry) => entry[1] !== 'D' && !entry.endsWith('/'))];
  const nested = pathsOf((entry) => entry.endsWith('/')).map((path) => path.slice(0, -1));
  const update = async (flags: string[], lines: string[]) => {
    if (lines.length) await git(['update-index', '-z', ...flags], { ...latin1, input: joinNul(lines) });
  };
  const add = ['--add', '--remove', '--replace', '--stdin'];
  await update(['--force-remove', '--stdin'], removed);
  await update(add, written);

  let opened = false;
  for (const path of nested) {
    await update(add, [path]).catch(async () => {
      // A repository with no commit cannot be linked. Any entry below it makes git treat it as a plain folder.
      const blob = await git(['hash-object', '-w', '--stdin']);
      await update(['--index-info'], [`100644 ${blob}\t${path}/.belay-placeholder`]);
      opened = true;
    });
  }
  const inside = opened ? await stageChanges(git, []) : { removed: [], written: [] };
  return { removed: [...removed, ...inside.removed], written: [...written, ...nested, ...inside.written] };
}
