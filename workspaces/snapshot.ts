import { rm } from 'node:fs/promises';
import { isRefusal, Refusal } from '../protocol/refusal.ts';
import { listPaths } from './files.ts';
import { type Git, snapshotIndex, splitNul, updateIndex, worktreeGit } from './git.ts';
import { withKnownCause } from './health.ts';
import { reappeared, reconcileIgnored } from './ignored.ts';
import { withLock } from './locks.ts';
import { dissolvedLinks, linkOrOpen, listLinks } from './nested.ts';
import { missingFrom } from './objects.ts';
import { findOversize } from './oversize.ts';
import { blockingPipes } from './pipes.ts';
import { indexStamp } from './private-repository.ts';
import { followSparse, isSparse } from './sparse.ts';
import type { Workspace } from './workspace.ts';

interface LastSnapshot {
  tree: string;
  /** Of the agent's index. */
  stamp: string;
  /** Ignored paths that the agent tracks and the snapshot lacks. `git status` would not report their return. */
  absent: string[];
  links: string[];
  /** Why files were left out, or ''. */
  oversize: string;
  /** How many of the next snapshots need not refresh the index. */
  skipsLeft: number;
}

/** What the last snapshot of each workspace found, so that an unchanged worktree costs one `git status`. */
const last = new Map<string, LastSnapshot>();

/** Each workspace's latest trees, oldest first. */
const recent = new Map<string, string[]>();

/** `git status` saves the times of unchanged files by rewriting the whole index, which seldom pays after one edit. */
const refreshesSkipped = 3;
const attempts = 3;
const deepestNesting = 20;
const treesRemembered = 200;

/** The tree of the worktree as it is now: committed, uncommitted and new files. It refuses to leave any out. */
export const snapshot = (ws: Workspace): Promise<string> =>
  withLock('snapshot', ws.root, async () => {
    const tree = await takeSnapshot(ws);
    const flaw = await flawOf(ws);
    if (flaw) throw new Refusal('snapshot.flawed', flaw);
    return tree;
  });

/** As much of the worktree as can be had, so that the agent can still run the command that mends it. */
export const partialSnapshot = (ws: Workspace): Promise<string> =>
  withLock('snapshot', ws.root, () => takeSnapshot(ws));

/** What kept the last snapshot from being whole, with its remedy. */
export async function flawOf(ws: Workspace): Promise<string | null> {
  const [pipes, oversize] = [await blockingPipes(ws.worktree), last.get(ws.trusted)?.oversize];
  if (pipes.length > 0) return `${listPaths(pipes)} is a named pipe, on which git waits for ever. Remove it.`;
  return oversize ? `${oversize} Delete that, or add it to .gitignore.` : null;
}

export const recentSnapshots = (ws: Workspace): string[] => recent.get(ws.trusted) ?? [];

export function forgetSnapshots(ws: Workspace): void {
  last.delete(ws.trusted);
  recent.delete(ws.trusted);
}

/** Runs work during which no snapshot is taken. It is given the latest one. */
export const withStillSnapshot = <T>(ws: Workspace, work: (tree: string) => Promise<T>): Promise<T> =>
  withLock('snapshot', ws.root, async () => {
    await clearLock(ws);
    return work(last.get(ws.trusted)?.tree ?? (await worktreeGit(ws, ws.root)(['write-tree'])));
  });

/** Runs work that rewrites the snapshot index, which it has to itself. `take` makes a snapshot meanwhile. */
export const withSnapshotIndex = <T>(ws: Workspace, work: (take: () => Promise<string>) => Promise<T>): Promise<T> =>
  withLock('snapshot', ws.root, async () => {
    await clearLock(ws);
    return work(() => takeSnapshot(ws)).finally(() => last.delete(ws.trusted));
  });

/** Only this process uses the index, one call at a time, so a lock is always from a crash. */
const clearLock = (ws: Workspace) => rm(`${snapshotIndex(ws)}.lock`, { force: true });

async function takeSnapshot(ws: Workspace, attempt = 1): Promise<string> {
  const before = last.get(ws.trusted);
  last.delete(ws.trusted);
  if (!before) await clearLock(ws);
  const work = (async () => {
    if (attempt > 1) await dropPruned(worktreeGit(ws));
    const found = await look(ws, before);
    last.set(ws.trusted, found);
    if (found.tree !== before?.tree)
      recent.set(ws.trusted, [...recentSnapshots(ws), found.tree].slice(-treesRemembered));
    return found.tree;
  })();
  // A file that changes while git reads it fails one attempt.
  const again = (error: unknown) => (isRefusal(error, 'program.stopped') ? work : takeSnapshot(ws, attempt + 1));
  return attempt < attempts ? work.catch(again) : withKnownCause(ws, work);
}

/** Git stores no content that the user's repository already has. If they have pruned it since, the file is read again. */
async function dropPruned(git: Git): Promise<void> {
  const entries = splitNul(await git(['ls-files', '-z', '--stage'], { encoding: 'latin1' }));
  const files = entries.filter((entry) => !entry.startsWith('160000')).map((entry) => entry.slice('100644 '.length));
  const pruned = (await missingFrom(git, files)).map((entry) => entry.slice(entry.indexOf('\t') + 1));
  await updateIndex(git, 'remove', pruned);
}

async function look(ws: Workspace, before?: LastSnapshot): Promise<LastSnapshot> {
  const git = worktreeGit(ws);
  const stamp = await indexStamp(ws);
  const isSameIndex = before?.stamp === stamp;
  const followed = !isSameIndex && (await followSparse(ws));
  const links = before && !followed ? before.links : await listLinks(git);
  const [dissolved, returned] = await Promise.all([dissolvedLinks(ws, links), reappeared(ws, before?.absent ?? [])]);
  await updateIndex(git, 'remove', dissolved);
  const refreshes = !isSameIndex || before.skipsLeft === 0;
  // After a checkout git trusts no file's time within that second, so the next snapshot refreshes too.
  const skipsLeft = !isSameIndex ? 0 : refreshes ? refreshesSkipped : before.skipsLeft - 1;
  const { written, removed, linked, oversize } = await stageChanges(git, ws.worktree, refreshes);
  // A file that has gone may be one that the checkout leaves out.
  if (removed.length > 0 && isSameIndex && (await isSparse(ws))) return look(ws);

  const onlyEdits = removed.length + dissolved.length + returned.length + linked.length === 0;
  if (isSameIndex && onlyEdits && !written.some((path) => path.endsWith('.gitignore'))) {
    return { ...before, oversize, skipsLeft, tree: written.length ? await git(['write-tree']) : before.tree };
  }
  const absent = await reconcileIgnored(ws);
  const tree = await git(['write-tree']);
  return {
    tree,
    stamp,
    absent,
    oversize,
    skipsLeft,
    links: [...new Set([...links, ...linked]).difference(new Set(dissolved))],
  };
}

type Staged = Record<'written' | 'removed' | 'linked', string[]> & { oversize: string };

/** Not `git add`, which runs `git status` inside each nested repository, under that repository's own config. */
async function stageChanges(git: Git, dir: string, refreshes: boolean, depth = 0): Promise<Staged> {
  if (depth > deepestNesting)
    throw new Error(`The worktree nests repositories over ${deepestNesting} deep. Remove some.`);
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
  const entries = splitNul(
    await git(status, { encoding: 'latin1', env: { GIT_OPTIONAL_LOCKS: refreshes ? '1' : '0' } }),
  );
  const pathsOf = (wanted: (entry: string) => boolean) => entries.filter(wanted).map((entry) => entry.slice(3));
  const changed = pathsOf((entry) => !' D'.includes(entry[1] ?? ' ') && !entry.endsWith('/'));
  const added = pathsOf((entry) => /^(A[^D]|\?)/.test(entry));
  const { paths: leftOut, why: oversize } = await findOversize(dir, changed, added);
  // Out of the index, a file that was left out is as safe from an undo or an archive as an ignored one.
  const removed = pathsOf((entry) => entry[1] === 'D' || (leftOut.has(entry.slice(3)) && !/^[?D]/.test(entry)));
  const written = changed.filter((path) => !leftOut.has(path));
  const nested = pathsOf((entry) => entry.endsWith('/')).map((path) => path.slice(0, -1));
  await updateIndex(git, 'remove', removed);
  await updateIndex(git, 'add', written);

  const linked = pathsOf((entry) => entry[1] === 'T');
  let opened = false;
  for (const path of nested) {
    if (await linkOrOpen(git, path)) linked.push(path);
    else opened = true;
  }
  if (!opened) return { written, removed, linked, oversize };
  const inside = await stageChanges(git, dir, refreshes, depth + 1);
  return { ...inside, written, removed: [...removed, ...inside.removed], linked: [...linked, ...inside.linked] };
}
