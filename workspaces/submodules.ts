import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { specialEntries, type TreeEntry } from './attributes.ts';
import { removeFolder, statOf } from './files.ts';
import { setupGit } from './git.ts';

/** Checks out each submodule from the user's own copy of it, with no network. Gives the warnings. */
export async function checkOutSubmodules(
  checkout: string,
  worktree: string,
  entries: TreeEntry[],
  mayBorrow = true,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const { id, path } of entries) {
    const [source, copy] = [join(checkout, path), join(worktree, path)];
    const advice = 'Run git submodule update --init --recursive in your checkout, then launch again.';
    const dotGit = await statOf(join(source, '.git'));
    if (!dotGit) {
      warnings.push(`The submodule ${path} is empty, because it is not checked out in ${checkout}. ${advice}`);
      continue;
    }
    try {
      // The sandbox shows the user's git folder, but not a history that is kept in the checkout.
      const borrows = mayBorrow && dotGit.isFile();
      // A plain local clone would hard-link the user's objects, and the agent could write through the links.
      const objects = borrows ? '--shared' : '--no-hardlinks';
      await setupGit(worktree)(['clone', '--quiet', objects, '--no-checkout', '--template=', '--', source, copy]);
      await setupGit(copy)(['checkout', '--quiet', '--detach', id]);
      const { submodules } = specialEntries(await setupGit(copy)(['ls-tree', '-r', '-z', id]));
      warnings.push(...(await checkOutSubmodules(source, copy, submodules, borrows)));
    } catch (error) {
      await removeFolder(copy);
      await mkdir(copy);
      warnings.push(`The submodule ${path} is empty (${(error as Error).message}). ${advice}`);
    }
  }
  return warnings;
}
