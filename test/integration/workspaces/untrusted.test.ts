import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { archive, restoreArchive } from '../../../workspaces/archive.ts';
import { checkpoint, restoreCheckpoint } from '../../../workspaces/checkpoint.ts';
import { checkOutTree, diffFiles, patch, readSource } from '../../../workspaces/diff.ts';
import { mirror } from '../../../workspaces/mirror.ts';
import { snapshot } from '../../../workspaces/snapshot.ts';
import { place, scene } from './scene.ts';

/** Everything that Belay does with a workspace from outside the sandbox. */
async function wholeLife(agent) {
  const saved = await checkpoint(agent.ws);
  agent.write({ 'a.txt': 'edited\n' });
  const { from, to } = await agent.change();
  await Promise.all([diffFiles(agent.ws, from, to), patch(agent.ws, from, to), mirror(agent.ws)]);
  await checkOutTree(agent.ws, to, join(agent.ws.root, 'check'));
  await restoreCheckpoint(agent.ws, saved);
  await archive(agent.ws);
  await restoreArchive(agent.ws);
}

const configure = `git config core.fsmonitor "$RUN"; git config filter.x.clean "$RUN"; git config filter.x.smudge "$RUN"
  git config diff.external "$RUN"; git config uploadpack.packObjectsHook "$RUN"; echo '* filter=x' > .gitattributes`;

test.each([
  ['its git config', configure, 'git status'],
  [
    'its hooks',
    'cd "$(git rev-parse --git-common-dir)"; mkdir hooks; cp "$HOME/mark" hooks/post-index-change',
    'git add -A',
  ],
  [
    "a nested repository's config",
    `git init -q sub; cd sub; echo 1 > f; git add f; git commit -qm f; ${configure}; echo 2 > f`,
    'git add -A; git add -A',
  ],
  ['a replaced .git file', `rm .git; git init -q; ${configure}`, 'git status'],
  [
    "a filter of the user's that .gitattributes names",
    `git config --global filter.x.clean ./format; git config --global diff.x.textconv ./format
     cp "$HOME/mark" format; echo '* filter=x diff=x' > .gitattributes`,
    'git add -A',
  ],
])('nothing runs through %s', async (_name, script, plainGit) => {
  const { root, launch } = scene();
  root.write({ 'home/mark': `#!/bin/sh\ntouch '${root.dir}/ran'\n` }, 0o755);
  const agent = await launch();
  agent.sh(`RUN='"$HOME/mark"'; ${script}`);
  await wholeLife(agent);
  expect(root.has('ran')).toBe(false);
  agent.sh(plainGit);
  expect(root.has('ran')).toBe(true);
});

test("a filter that the base names does not run the agent's copy of its script", async () => {
  const { root, user, launch } = scene({ '.gitattributes': '*.txt filter=x\n', 'a.txt': 'a\n' });
  user.sh('git config --global filter.x.clean ./format');
  const agent = await launch();
  agent.write({ format: `#!/bin/sh\ntouch '${root.dir}/ran'\n` }, 0o755);
  await wholeLife(agent);
  expect(root.has('ran')).toBe(false);
});

test('a relative PATH entry does not find a program in the worktree', async () => {
  const { root, launch } = scene();
  const agent = await launch();
  agent.write({ 'node_modules/.bin/git': `#!/bin/sh\ntouch '${root.dir}/ran'\n` }, 0o755);
  vi.stubEnv('PATH', `node_modules/.bin:${process.env.PATH}`);
  await wholeLife(agent);
  expect(root.has('ran')).toBe(false);
});

test.each([
  ['a symlink for its objects', 'mv objects old; ln -s "$OTHER/objects" objects'],
  ['symlinks among its objects', 'ln -s "$OTHER"/objects/?? objects/'],
  ['alternates', 'echo "$OTHER/objects" >> objects/info/alternates'],
])('another repository cannot be read through %s', async (_name, script) => {
  const { root, user, launch } = scene();
  const secret = root.sh(
    'git init -q other; cd other; echo secret > s; git add s; git commit -qm s; git rev-parse HEAD',
  );
  const agent = await launch();
  place(agent.ws.gitDir).sh(`OTHER='${root.dir}/other/.git'; ${script}; echo ${secret} > worktrees/agent1/HEAD`);
  await wholeLife(agent);
  expect(() => user.sh(`git cat-file -e ${secret}`)).toThrow();
  expect(() => place(agent.ws.trusted).sh(`git cat-file -e ${secret}`)).toThrow();
});

test('symlinks and pipes in the private repository are neither written through nor waited on', async () => {
  const { root, launch } = scene();
  root.write({ 'victim/file': 'precious' });
  const agent = await launch();
  agent.write({ 'c.txt': 'work\n' });
  place(agent.ws.gitDir).sh(`mv refs old; ln -s '${root.dir}/victim' refs; ln -sf '${root.dir}/victim/file' packed-refs
    cd worktrees/agent1; rm HEAD index; mkfifo HEAD index`);
  await wholeLife(agent);
  expect(root.sh('ls victim; cat victim/file')).toBe('file\nprecious');
  expect(agent.read('c.txt')).toBe('work\n');
});

test('an object that the agent forged does not stand in for the real one', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.commit({ 'a.txt': 'reviewed\n' });
  const fileOf = (id) => `objects/${id.slice(0, 2)}/${id.slice(2)}`;
  const [real, forged] = agent.sh('git rev-parse HEAD:a.txt; echo forged | git hash-object -w --stdin').split('\n');
  place(agent.ws.gitDir).sh(`cp -f ${fileOf(forged)} ${fileOf(real)}`);
  await mirror(agent.ws);
  await agent.land();
  expect(user.sh('git fsck --no-dangling; git show belay/agent1:a.txt; cat a.txt')).toBe('reviewed\nreviewed');
});

test('undo and sources do not follow a symlink out of the worktree', async () => {
  const { root, launch } = scene({ 'dir/file': 'inside' });
  root.write({ 'victim/file': 'precious' });
  const agent = await launch();
  const saved = await checkpoint(agent.ws);
  agent.sh(`git rm -qr dir; ln -s '${root.dir}/victim' dir`);
  expect(await readSource(agent.ws, await snapshot(agent.ws), 'dir/file')).toBeNull();
  await restoreCheckpoint(agent.ws, saved);
  expect([root.read('victim/file'), agent.read('dir/file')]).toEqual(['precious', 'inside']);
});
