import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { changedPaths, planChange } from '../../../workspaces/change.ts';
import { patch } from '../../../workspaces/diff.ts';
import { checkLanding, land } from '../../../workspaces/land.ts';
import { mirror } from '../../../workspaces/mirror.ts';
import { receiptTrailers } from '../../../workspaces/trailers.ts';
import { lines, place, scene, trailer } from './scene.ts';

const pathsOf = async (agent) => {
  const { from, to } = await agent.change();
  return changedPaths(agent.ws, from, to);
};

test('committed, uncommitted and new files land as one commit, byte for byte the diff shown', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  expect(await planChange(agent.ws)).toEqual({ state: 'empty' });
  agent.commit({ 'a.txt': lines({ 1: 'committed' }) });
  agent.write({ 'b.txt': lines({ 2: 'uncommitted' }), 'new/c.txt': 'new\n' });
  const change = await agent.change();
  expect(await checkLanding(agent.ws, change)).toBeNull();
  const commit = await land(agent.ws, change, `# Fix\n\nBelay-Maker: fix (agent:id1)\n${trailer()}`);
  expect(user.sh('git log --format=%s')).toBe('# Fix\nwork');
  expect(`${user.sh('git diff --full-index main^ main')}\n`).toBe(await patch(agent.ws, change.from, change.to));
  expect(user.sh('git status --porcelain; git fsck --no-dangling')).toBe('');
  expect(user.read('new/c.txt')).toBe('new\n');
  expect(await planChange(agent.ws)).toEqual({ state: 'empty' });
  expect(await receiptTrailers(user.dir)).toEqual([{ commit, seq: 7, hash: 'ab'.repeat(32), agent: 'id1' }]);
});

test('an edit after review voids the approval', async () => {
  const agent = await scene().launch();
  agent.write({ 'a.txt': 'one\n' });
  const change = await agent.change();
  agent.write({ 'a.txt': 'two\n' });
  expect(await checkLanding(agent.ws, change)).toEqual({ void: 'edited' });
});

test('of agents landing at once, those in other files all land, and only one of those in the same file', async () => {
  const { user, launch } = scene();
  const agents = await Promise.all(['one', 'two', 'three'].map((name) => launch({ name })));
  for (const [index, path] of ['a.txt', 'b.txt', 'b.txt'].entries()) agents[index].write({ [path]: `${index}\n` });
  const changes = await Promise.all(agents.map((agent) => agent.change()));
  const results = await Promise.allSettled(agents.map((agent, index) => land(agent.ws, changes[index], 'Work')));
  expect(results.flatMap((result) => result.reason?.message ?? [])).toEqual([expect.stringMatching(/same files/)]);
  expect(user.read('a.txt')).toBe('0\n');
  expect(user.sh('git rev-list --count main; git status --porcelain')).toBe('3');
});

test('a target that moved in the same file voids the diff, and the clean merge is a fresh one', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': lines({ 1: 'agent' }) });
  const stale = await agent.change();
  user.commit({ 'a.txt': lines({ 20: 'user' }) });
  expect(await checkLanding(agent.ws, stale)).toEqual({ void: 'moved' });
  const fresh = await agent.change();
  expect(fresh.to).not.toBe(fresh.snapshot);
  await agent.land();
  agent.write({ 'a.txt': lines({ 1: 'again' }) });
  await agent.land();
  expect(user.read('a.txt')).toBe(lines({ 1: 'again', 20: 'user' }));
});

test('a file does not land where the target now has a folder', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.write({ docs: 'file\n' });
  const change = await agent.change();
  user.commit({ 'docs/index.md': 'page\n' });
  expect(await checkLanding(agent.ws, change)).toEqual({ void: 'moved' });
  expect(await planChange(agent.ws)).toMatchObject({ state: 'conflict', paths: ['docs'] });
});

test('the same lines can be landed again and again', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  for (const text of ['first', 'second', 'line 5']) {
    agent.write({ 'a.txt': lines({ 5: text }) });
    await agent.land();
    expect(user.read('a.txt')).toBe(lines({ 5: text }));
  }
});

test('a conflict goes back with commands that lead to a diff on the new base', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.commit({ 'a.txt': lines({ 5: 'agent' }) });
  user.commit({ 'a.txt': lines({ 5: 'user' }), 'other.txt': 'other\n' });
  const plan = await planChange(agent.ws);
  expect(plan).toMatchObject({ state: 'conflict', paths: ['a.txt'] });
  agent.sh(`${/`(.+)`/.exec(plan.advice)[1]} || true`);
  expect(await planChange(agent.ws)).toMatchObject({ state: 'conflict', advice: expect.stringMatching(/unresolved/) });
  agent.write({ 'a.txt': lines({ 5: 'both' }) });
  agent.sh('git add a.txt');
  expect(await pathsOf(agent)).toEqual(['a.txt']);
  await agent.land();
  expect(user.read('a.txt')).toBe(lines({ 5: 'both' }));
});

test.each(['merge', 'rebase'])('the base follows a %s onto the target, and follows it back', async (verb) => {
  const { user, launch } = scene();
  const agent = await launch();
  const before = agent.commit({ 'a.txt': 'agent\n' });
  user.commit({ 'b.txt': 'user\n' });
  agent.sh(`git fetch -q origin; git ${verb} -q origin/main; git gc -q`);
  expect((await agent.change()).from).toBe(user.sh('git rev-parse main^{tree}'));
  expect(await pathsOf(agent)).toEqual(['a.txt']);
  agent.sh(`git reset -q --hard ${before}`);
  expect(await pathsOf(agent)).toEqual(['a.txt']);
});

test('after a landing, merging the target shows only new work, whether or not it held the landing', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.commit({ 'a.txt': 'agent\n' });
  user.commit({ 'b.txt': 'user\n' });
  agent.sh('git fetch -q origin');
  await agent.land();
  agent.commit({ 'c.txt': 'next\n' });
  agent.sh('git merge -q origin/main');
  expect(await pathsOf(agent)).toEqual(['c.txt']);
  user.commit({ 'a.txt': 'agent\n', 'd.txt': 'user\n' });
  agent.sh('git fetch -q origin; git merge -q origin/main');
  expect(await pathsOf(agent)).toEqual(['c.txt']);
});

test('a commit that the user has since dropped does not come back with the diff', async () => {
  const { user, launch } = scene();
  user.commit({ 'regret.txt': 'oops\n' });
  const agent = await launch();
  user.sh('git reset -q --hard HEAD^');
  agent.commit({ 'a.txt': 'agent\n' });
  await agent.land();
  expect(user.sh('git ls-files')).toBe('a.txt\nb.txt');
});

test('unrelated staged, unstaged and untracked edits survive a landing', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': 'agent\n', 'dir/new.txt': 'new\n' });
  user.write({ 'b.txt': 'staged\n', 'added.txt': 'added\n' });
  user.sh('git add -A; touch -t 202001010000 a.txt');
  user.write({ 'b.txt': 'unstaged\n', 'dir/notes.txt': 'notes\n' });
  await agent.land();
  expect(user.sh('git status --porcelain; git show :b.txt; cat b.txt a.txt')).toBe(
    'A  added.txt\nMM b.txt\n?? dir/notes.txt\nstaged\nunstaged\nagent',
  );
});

test.each([
  ['an unstaged edit', 'echo mine > a.txt', 'a.txt'],
  ['a staged edit', 'echo mine > a.txt; git add a.txt', 'a.txt'],
  ['an assume-unchanged edit', 'git update-index --assume-unchanged a.txt; echo mine > a.txt', 'a.txt'],
  ['an untracked file', 'echo mine > new.txt', 'new.txt'],
  ['an ignored file', 'echo new.txt > .git/info/exclude; echo mine > new.txt', 'new.txt'],
  ['an ignored folder', 'echo new.txt > .git/info/exclude; mkdir new.txt; echo mine > new.txt/x', 'new.txt/x'],
  ['an ignored file where a folder goes', 'echo dir > .git/info/exclude; echo mine > dir', 'dir'],
])('%s in the way refuses the landing and stays', async (_name, script, path) => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': 'agent\n', 'new.txt': 'agent\n', 'dir/file': 'agent\n' });
  const change = await agent.change();
  user.sh(script);
  await expect(checkLanding(agent.ws, change)).rejects.toThrow(new RegExp(`uncommitted.*${path}`, 's'));
  await expect(land(agent.ws, change, 'Work')).rejects.toThrow(/uncommitted/);
  expect(user.read(path)).toBe('mine\n');
  expect(user.sh('git rev-list --count main')).toBe('1');
});

test('files and folders can trade places, under names in any encoding', async () => {
  const { user, launch } = scene({ file: 'x\n', 'folder/inner': 'y\n' });
  const agent = await launch();
  agent.sh(
    `git rm -qr file folder; mkdir file; echo 1 > file/inner; ln -s file folder; echo 2 > "$(printf 'caf\\351')"`,
  );
  user.commit({ other: 'z\n' });
  await agent.land();
  expect(user.sh('git status --porcelain; git ls-files')).toBe('"caf\\351"\nfile/inner\nfolder\nother');
});

test('a target that is checked out elsewhere, or nowhere, lands there alone', async () => {
  const { root, user, launch } = scene();
  const agent = await launch();
  user.sh('git switch -qc feature; echo mine > a.txt');
  agent.write({ 'a.txt': 'first\n' });
  await agent.land();
  user.sh('git worktree add -q ../linked main');
  agent.write({ 'a.txt': 'second\n' });
  await agent.land();
  expect(place(join(root.dir, 'linked')).sh('git status --porcelain; cat a.txt')).toBe('second');
  expect(user.sh('git status --porcelain; cat a.txt')).toBe(' M a.txt\nmine');
});

test.each(['merge', 'rebase', 'cherry-pick'])('a %s in progress refuses the landing until it ends', async (verb) => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': 'agent\n' });
  user.sh('git switch -qc side; echo side > b.txt; git commit -qam side; git switch -q main');
  user.commit({ 'b.txt': 'main\n' });
  user.sh(`git ${verb} side || true`);
  const change = await agent.change();
  await expect(checkLanding(agent.ws, change)).rejects.toThrow(`a ${verb} is in progress`);
  user.sh(`git ${verb} --abort`);
  expect(await checkLanding(agent.ws, change)).toBeNull();
});

test('the commit has the local identity and signature, and no hook runs', async () => {
  const { root, user, launch } = scene();
  root.sh(`ssh-keygen -q -t ed25519 -N '' -f key; echo "local@example.com $(cat key.pub)" > signers`);
  user.sh(`git config user.email local@example.com; git config commit.gpgsign yes; git config gpg.format ssh
    git config user.signingkey '${root.dir}/key'; git config gpg.ssh.allowedSignersFile '${root.dir}/signers'`);
  for (const hook of ['pre-commit', 'post-commit', 'post-checkout', 'reference-transaction', 'post-index-change']) {
    user.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${root.dir}/hooked'\n` }, 0o755);
  }
  // As when Belay is started from a hook of another repository.
  vi.stubEnv('GIT_DIR', join(root.dir, 'elsewhere'));
  vi.stubEnv('GIT_INDEX_FILE', join(root.dir, 'elsewhere-index'));
  const agent = await launch();
  agent.commit({ 'a.txt': 'agent\n' });
  await agent.land();
  expect(root.has('hooked')).toBe(false);
  expect(user.sh('git log -1 --format="%ae %ce %G?"')).toBe('local@example.com local@example.com G');
  expect(agent.sh('git log -1 --format=%ae')).toBe('local@example.com');

  root.sh('rm key');
  agent.write({ 'a.txt': 'more\n' });
  await expect(agent.land()).rejects.toThrow(/could not sign/);
  expect(user.read('a.txt')).toBe('agent\n');
});

test('a missing identity or target is named before anything lands', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': 'agent\n' });
  const change = await agent.change();
  user.sh('git config --global --unset user.email');
  await expect(checkLanding(agent.ws, change)).rejects.toThrow(/Set user.name and user.email/);
  user.sh('git branch -m main trunk');
  await expect(checkLanding(agent.ws, change)).rejects.toThrow(/branch main is gone/);
});

test('a trailer that an agent wrote is no witness', async () => {
  const { user, launch } = scene();
  const agent = await launch();
  agent.sh(`echo x > a.txt; git commit -qam '${trailer(1)}'`);
  await mirror(agent.ws);
  await land(agent.ws, await agent.change(), `Work\n\n${trailer(2)}\n\n${trailer(3)}`);
  expect((await receiptTrailers(user.dir)).map(({ seq }) => seq)).toEqual([3]);
});
