import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { specialEntries, type TreeEntry } from './attributes.ts';
import { removeFolder, statOf } from './files.ts';
import { setupGit } from './git.ts';

/** Checks out each submodule from the user's own copy of it, with no network. Gives the warnings. */
export async function checkOutSubmodules(checkout: string, worktree: string, entries: TreeEntry[]): Promise<string[]> {
  const warnings: string[] = [];
  for (const { id, path } of entries) {
    const [source, copy] = [join(checkout, path), join(worktree, path)];
    const advice = 'Run git submodule update --init --recursive in your checkout, then launch again.';
    if (!(await statOf(join(source, '.git')))) {
      warnings.push(`The submodule ${path} is empty, because it is not checked out in ${checkout}. ${advice}`);
      continue;
    }
    try {
      // A plain local clone would hard-link the user's objects, and the agent could write through the links.
      await setupGit(worktree)(['clone', '--quiet', '--shared', '--no-checkout', '--template=', '--', source, copy]);
      await setupGit(copy)(['checkout', '--quiet', '--detach', id]);
      const { submodules } = specialEntries(await setupGit(copy)(['ls-tree', '-r', '-z', id]));
      warnings.push(...(await checkOutSubmodules(source, copy, submodules)));
    } catch (error) {
      await removeFolder(copy);
      await mkdir(copy);
      warnings.push(`The submodule ${path} is empty (${(error as Error).message}). ${advice}`);
    }
  }
  return warnings;
}
