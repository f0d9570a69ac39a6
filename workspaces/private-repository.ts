import { closeSync, constants, fstatSync, openSync, read, readSync, realpathSync } from 'node:fs';
import { link, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { entriesOf, statOf, textOf, withScratch } from './files.ts';
import { isObjectId, resolveName, splitNul, trustedGit, worktreeGit } from './git.ts';
import { copyObjects } from './transfer.ts';
import type { Workspace } from './workspace.ts';

// The agent can write all of its private repository, so git never runs there. Belay reads it as plain data.

const largestFile = 256 * 1024 * 1024;
/** Up to this size, the way through the thread pool costs more than the reading. */
const smallFile = 64 * 1024;

/** Where git keeps the worktree's HEAD and index. The worktree's .git file is the agent's, and is never followed. */
export const adminDirOf = (ws: Workspace): string => join(ws.gitDir, 'worktrees', basename(ws.worktree));

function isPlain(ws: Workspace, path: string): boolean {
  const root = realpathSync.native(ws.root);
  try {
    return realpathSync.native(path) === join(root, relative(ws.root, path));
  } catch {
    return false;
  }
}

/** Null for anything but a regular file reached through no symlink. A pipe would otherwise hang the read. */
async function readPlain(ws: Workspace, path: string): Promise<Buffer | null> {
  // An agent decides how many there are, so other work passes between them.
  await setImmediate();
  if (!isPlain(ws, path)) return null;
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await Promise.try(() => openSync(path, flags)).catch(() => null);
  if (file === null) return null;
  try {
    const stats = fstatSync(file);
    if (!stats.isFile() || stats.size > largestFile) return null;
    const buffer = Buffer.alloc(stats.size);
    const length =
      stats.size <= smallFile
        ? readSync(file, buffer)
        : (await promisify(read)(file, buffer, 0, stats.size, 0)).bytesRead;
    return buffer.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

export const readPrivateText = async (ws: Workspace, ...path: string[]): Promise<string> =>
  (await readPlain(ws, join(...path)))?.toString().trim() ?? '';

export const branchesIn = (listing: string, folder = 'refs/heads'): Map<string, string> =>
  new Map(
    [...listing.matchAll(new RegExp(`^(\\w+) (${folder}/\\S+)$`, 'gm'))].map(([, id = '', ref = '']) => [ref, id]),
  );

const packedRefs = async (ws: Workspace, folder?: string) =>
  branchesIn(await readPrivateText(ws, ws.gitDir, 'packed-refs'), folder);

/** The user's branches, as the workspace was last given them. Version 1 gave none. */
export const branchesFile = 'given-branches';
export const branchesGiven = async (ws: Workspace) => branchesIn(await textOf(join(ws.trusted, branchesFile)));

/** What one of the agent's branches names, unchecked. */
export const claimedRef = async (ws: Workspace, ref: string): Promise<string> =>
  (await readPrivateText(ws, ws.gitDir, ref)) || ((await packedRefs(ws)).get(ref) ?? '');

export const isOnOwnBranch = async (ws: Workspace): Promise<boolean> =>
  (await readPrivateText(ws, adminDirOf(ws), 'HEAD')) === `ref: refs/heads/${ws.branch}`;

/** What `HEAD` or `MERGE_HEAD` names, unchecked. It starts no program. */
export async function claimedCommit(ws: Workspace, name: 'HEAD' | 'MERGE_HEAD'): Promise<string> {
  const text = await readPrivateText(ws, adminDirOf(ws), name);
  const ref = /^ref: (refs\/heads\/(?!.*\.\.)[^\0\n]+)$/.exec(text)?.[1];
  return ref ? claimedRef(ws, ref) : text;
}

/** That commit, brought into the trusted repository. Null if there is no sound one. */
export const agentCommit = async (ws: Workspace, name: 'HEAD' | 'MERGE_HEAD'): Promise<string | null> =>
  admit(ws, await claimedCommit(ws, name));

/** What the refs in this folder name, unchecked. */
async function refsIn(ws: Workspace, top: string): Promise<string[]> {
  const tips = await packedRefs(ws, top);
  const folders = [top];
  for (const folder of folders) {
    for (const entry of await entriesOf(join(ws.gitDir, folder))) {
      const ref = `${folder}/${entry.name}`;
      if (entry.isDirectory()) folders.push(ref);
      else tips.set(ref, await readPrivateText(ws, ws.gitDir, ref));
    }
  }
  return [...tips.values()];
}

async function claimedSideCommits(ws: Workspace): Promise<string[]> {
  const stashes = (await readPrivateText(ws, ws.gitDir, 'logs/refs/stash'))
    .split('\n')
    .map((line) => line.split(' ')[1] ?? '');
  return [...(await refsIn(ws, 'refs/heads')), ...stashes];
}

/** The tips of the agent's branches, and its stashes. Its copies of the user's branches are not its work. */
export async function agentSideCommits(ws: Workspace): Promise<string[]> {
  const commits: string[] = [];
  const users = new Set((await branchesGiven(ws)).values());
  for (const id of new Set(await claimedSideCommits(ws)).difference(users)) if (await admit(ws, id)) commits.push(id);
  return commits;
}

/** Those, its HEAD and the branches that it has fetched, unchecked. It starts no program. */
export async function claimedTips(ws: Workspace): Promise<string[]> {
  const all = await Promise.all([claimedCommit(ws, 'HEAD'), claimedSideCommits(ws), refsIn(ws, 'refs/remotes')]);
  return [...new Set(all.flat())].filter(isObjectId).sort();
}

/** Copies a commit out of the private repository, hashing and checking every object on the way. */
async function admit(ws: Workspace, id: string): Promise<string | null> {
  if (!isObjectId(id)) return null;
  const git = trustedGit(ws);
  const known = async () => ((await resolveName(git, `${id}^{commit}`)) === id ? id : null);
  if (await known()) return id;
  await withScratch(ws, async (quarantine) => {
    await quarantineObjects(ws, quarantine);
    const env = { GIT_OBJECT_DIRECTORY: quarantine };
    await copyObjects(ws, (args, options) => git(args, { ...options, env }), git, id).catch(() => {});
  });
  return known();
}

/** Object files alone: the agent's alternates and symlinks could lead to repositories that it may not read. */
async function quarantineObjects(ws: Workspace, quarantine: string): Promise<void> {
  await mkdir(join(quarantine, 'info'), { recursive: true });
  await writeFile(join(quarantine, 'info', 'alternates'), `${join(ws.trusted, 'objects')}\n`);
  for (const { name } of await entriesOf(join(ws.gitDir, 'objects'))) {
    const folder = join(ws.gitDir, 'objects', name);
    if (!/^([0-9a-f]{2}|pack)$/.test(name) || !isPlain(ws, folder)) continue;
    await mkdir(join(quarantine, name));
    const files = (await entriesOf(folder)).filter((file) => file.isFile() && /^\w+$|\.(pack|idx)$/.test(file.name));
    await Promise.all(
      files.map(async (file) => {
        const [from, to] = [join(folder, file.name), join(quarantine, name, file.name)];
        await link(from, to).catch(() => {});
        if (!(await statOf(to))?.isFile()) await rm(to, { force: true });
      }),
    );
  }
}

/** Changes whenever the agent's index does. */
export async function indexStamp(ws: Workspace): Promise<string> {
  const stats = await statOf(join(adminDirOf(ws), 'index'));
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

/** `git ls-files` on a copy of the agent's index, with paths as `latin1`. Null if the index cannot be read. */
export async function listAgentIndex(ws: Workspace, flags: string[]): Promise<string[] | null> {
  const index = await readPlain(ws, join(adminDirOf(ws), 'index'));
  if (!index) return null;
  return withScratch(ws, async (copy) => {
    await writeFile(copy, index);
    const listing = worktreeGit(ws, ws.worktree, copy)(['ls-files', '-z', ...flags], { encoding: 'latin1' });
    return listing.then(splitNul, () => null);
  });
}

export async function isRebasing(ws: Workspace): Promise<boolean> {
  const marks = await Promise.all(['rebase-merge', 'rebase-apply'].map((name) => statOf(join(adminDirOf(ws), name))));
  return marks.some(Boolean);
}
