import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { planChange } from '../../../workspaces/change.ts';
import { createWorkspace } from '../../../workspaces/create.ts';
import { trustedGit } from '../../../workspaces/git.ts';
import { land } from '../../../workspaces/land.ts';
import { resolveBase } from '../../../workspaces/repository.ts';
import { workspaceAt } from '../../../workspaces/workspace.ts';

/** Twenty numbered lines, some of them replaced. */
export const lines = (replaced = {}) =>
  Array.from({ length: 20 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join('');

export const trailer = (seq = 7) => `Belay-Receipt: ${seq}:${'ab'.repeat(32)}`;

/** A folder to write files and run commands in. */
export function place(dir) {
  const sh = (script) =>
    execFileSync('/bin/sh', ['-ec', script], {
      cwd: dir,
      env: { PATH: process.env.PATH, HOME: process.env.HOME, GIT_CONFIG_NOSYSTEM: '1', GIT_EDITOR: 'true' },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  const write = (files, mode?) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content, { mode });
    }
  };
  const commit = (files = {}) => {
    write(files);
    return sh('git add -A; git commit -qm work; git rev-parse HEAD');
  };
  const read = (path) => readFileSync(join(dir, path), 'utf8');
  return { dir, sh, write, commit, read, has: (path) => existsSync(join(dir, path)) };
}

/** A user with a home folder and a repository, both thrown away after the test. */
export function scene(files = { 'a.txt': lines(), 'b.txt': lines() }, init = '') {
  const root = place(realpathSync(mkdtempSync(join(tmpdir(), 'belay git-'))));
  for (const name of Object.keys(process.env)) if (/^(GIT_|XDG_|EMAIL$)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', join(root.dir, 'home'));
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root.dir, { recursive: true, force: true });
  });
  root.write({ 'home/.gitconfig': '[user]\nname = User\nemail = user@example.com\nuseConfigOnly\n' });
  root.sh(`git init -q -b main ${init} repo`);
  const user = place(join(root.dir, 'repo'));
  user.commit(files);
  let agents = 0;

  async function launch({ name = `agent${agents + 1}`, base = undefined, repo = user.dir } = {}) {
    const { commit, target } = await resolveBase(repo, base);
    const ws = workspaceAt(join(root.dir, 'data'), { id: `id${++agents}`, name, repo, target });
    const created = await createWorkspace(ws, commit);
    const change = async () => {
      const plan = await planChange(ws);
      if (plan.state !== 'ready') throw new Error(`Nothing is ready: ${JSON.stringify(plan)}`);
      return plan.change;
    };
    return {
      ...place(ws.worktree),
      ...created,
      ws,
      change,
      land: async () => land(ws, await change(), `Work\n\n${trailer()}`),
      list: async (tree) => (await trustedGit(ws)(['ls-tree', '-r', '--name-only', tree])).split('\n'),
    };
  }

  /** Puts a script before the real program on the PATH. */
  function standIn(name, script) {
    root.write({ [`bin/${name}`]: `#!/bin/sh\nPATH='${process.env.PATH}'\n${script}\n` }, 0o755);
    vi.stubEnv('PATH', `${join(root.dir, 'bin')}:${process.env.PATH}`);
  }
  return { root, user, launch, standIn };
}
