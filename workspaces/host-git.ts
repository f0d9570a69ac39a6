import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import { startOf } from './base.ts';
import { removeFolder, textOf } from './files.ts';
import { worktreeGit } from './git.ts';
import { configText, formatOf, writeGitDir } from './git-dirs.ts';
import { agentCommit } from './private-repository.ts';
import { commonDirOf } from './repository.ts';
import type { Workspace } from './workspace.ts';

/** Stands before git on the PATH. Inside the worktree it swaps the agent's repository for the stand-in. */
const shim = `#!/bin/sh
verb=$(
  while [ $# -gt 0 ]; do
    case $1 in
      -C) cd -- "\${2:-.}" 2>/dev/null || exit; shift ;;
      -c) shift ;;
      --git-dir*) exit ;;
      -*) ;;
      *) break ;;
    esac
    shift
  done
  case $(pwd -P)/ in "$(cd -- "$BELAY_WORKTREE" && pwd -P)"/*) echo "git $1" ;; esac
)
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF "$BELAY_GIT_DIR/bin" | paste -sd : -)
case $GIT_DIR$verb in
  'git clone' | 'git init') ;;
  'git '*)
    export GIT_DIR="$BELAY_GIT_DIR" GIT_WORK_TREE="$BELAY_WORKTREE"
    # Git would enter each linked repository and obey its config.
    (cd -- "$GIT_WORK_TREE" && git -c core.quotePath ls-files --stage | grep ^160000 | cut -f 2- |
      git update-index --skip-worktree --stdin) || exit ;;
esac
exec git "$@"
`;

/**
 * The environment for an approved command outside the sandbox. Its git sees the agent's commits and files under the
 * user's config and remotes, through a repository that is made afresh for each command. This is a tripwire: the
 * command can call git by its full path.
 */
export async function hostGitEnv(ws: Workspace, userEnv: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const dir = join(ws.trusted, 'host');
  const [commonDir, head] = await Promise.all([commonDirOf(ws.repo), agentCommit(ws, 'HEAD')]);
  const commit = head ?? (await startOf(ws));
  const shallow = await textOf(join(commonDir, 'shallow'));
  await removeFolder(dir);
  await writeGitDir(dir, {
    HEAD: `ref: refs/heads/${ws.branch}\n`,
    [`refs/heads/${ws.branch}`]: `${commit}\n`,
    'objects/info/alternates': `${join(ws.trusted, 'objects')}\n`,
    'info/exclude': await textOf(join(ws.trusted, 'info', 'exclude')),
    'info/attributes': await textOf(join(ws.trusted, 'info', 'attributes')),
    ...(shallow && { shallow }),
    config: configText({ ...formatOf(commit), 'include.path': join(commonDir, 'config'), 'core.bare': 'false' }),
  });
  await mkdir(join(dir, 'bin'));
  await writeFile(join(dir, 'bin', 'git'), shim, { mode: 0o755 });
  await worktreeGit(ws, ws.worktree, join(dir, 'index'))(['read-tree', commit]);
  return {
    ...userEnv,
    PATH: [join(dir, 'bin'), ...(userEnv.PATH ?? '').split(delimiter).filter(isAbsolute)].join(delimiter),
    GIT_CONFIG_PARAMETERS: "'core.hooksPath=/dev/null' 'core.fsmonitor=false'",
    BELAY_GIT_DIR: dir,
    BELAY_WORKTREE: ws.worktree,
  };
}
