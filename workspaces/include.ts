import { appendFile, constants, copyFile, mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parentsOf, statOf, textOf, withScratch } from './files.ts';
import { joinNul, splitNul, userGit } from './git.ts';
import type { Workspace } from './workspace.ts';

/** Git tries every exclude line on every untracked file. Past this many, .gitignore alone keeps them out. */
const mostExcludes = 1000;

/** Copies the ignored files that the user's .worktreeinclude lists, before the agent first starts. */
export async function copyIncluded(ws: Workspace): Promise<{ copied: string[]; warnings: string[] }> {
  const copied: string[] = [];
  const warnings: string[] = [];
  const patterns = await textOf(join(ws.repo, '.worktreeinclude'));
  if (!patterns) return { copied, warnings };
  const git = userGit(ws.repo);
  const listed = await withScratch(ws, async (file) => {
    await writeFile(file, patterns.replace(/\r\n?/g, '\n'));
    return git(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${file}`]);
  });
  // The prefix keeps a name that starts with a colon from being read as a pathspec.
  const input = joinNul(splitNul(listed).map((path) => `./${path}`));
  const ignored = splitNul(await git(['check-ignore', '-z', '--stdin'], { input, accept: [1] }));
  for (const path of ignored.map((each) => each.slice(2))) {
    await copyOne(ws, path).then(
      () => copied.push(path),
      (error: Error) => warnings.push(`${path} is in .worktreeinclude but was not copied: ${error.message}`),
    );
  }
  // They are often secrets: keep them out of the diff even where the base's .gitignore would not.
  const lines = copied.slice(0, mostExcludes).map((path) => `/${path.replace(/[*?[\\ ]/g, '\\$&')}\n`);
  for (const dir of [ws.gitDir, ws.trusted]) await appendFile(join(dir, 'info', 'exclude'), lines.join(''));
  return { copied: copied.map((path) => join(ws.worktree, path)), warnings };
}

/** A symlink is copied as its content, since what it points to is outside the sandbox. */
async function copyOne(ws: Workspace, path: string): Promise<void> {
  if (!(await stat(join(ws.repo, path))).isFile()) throw new Error('it is not a file.');
  for (const parent of parentsOf(path)) {
    if ((await statOf(join(ws.worktree, parent)))?.isSymbolicLink()) throw new Error(`${parent} is a symlink.`);
  }
  const copy = join(ws.worktree, path);
  await mkdir(dirname(copy), { recursive: true });
  await copyFile(join(ws.repo, path), copy, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}
