import { userGit } from './git.ts';
import { copyToUser } from './transfer.ts';
import type { Workspace } from './workspace.ts';

export async function checkIdentity(ws: Workspace): Promise<void> {
  const git = userGit(ws.repo);
  await Promise.all(['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => git(['var', name]))).catch(() => {
    throw new Error(`Git has no identity for you in ${ws.repo}. Set user.name and user.email, then approve again.`);
  });
}

/** A commit in the user's repository, with their identity and signature. No hook runs, and no ref moves. */
export async function commitAsUser(ws: Workspace, tree: string, parents: string[], message: string): Promise<string> {
  const git = userGit(ws.repo);
  await copyToUser(ws, tree, `${parents[0]}^{tree}`);
  const signs = (await git(['config', '--type=bool', '--default=false', 'commit.gpgSign'])) === 'true';
  const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(args, { input: `${message.trimEnd()}\n` }).catch((error: Error) => {
    const step = signs ? 'sign the commit. Unlock your signing key and try again' : 'make the commit';
    throw new Error(`Git could not ${step}. Nothing was changed. ${error.message}`);
  });
}
