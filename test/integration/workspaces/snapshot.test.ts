import { lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkpoint, restoreCheckpoint } from '../../../workspaces/checkpoint.ts';
import { snapshot } from '../../../workspaces/snapshot.ts';
import { lines, place, scene } from './scene.ts';

test('undo restores the worktree and can be undone, leaving the index and ignored files alone', async () => {
  const agent = await scene({ 'a.txt': lines(), '.gitignore': '*.log\n' }).launch();
  agent.sh('echo staged > a.txt; git add a.txt; echo edited > a.txt; mkdir d; echo new > d/n; chmod +x d/n');
  const index = () => readFileSync(join(agent.ws.gitDir, 'worktrees/agent1/index'));
  const before = index();
  const saved = await checkpoint(agent.ws);
  agent.sh('rm a.txt d/n; rmdir d; echo later > later.txt; echo log > run.log');
  await checkpoint(agent.ws);
  place(agent.ws.trusted).sh('git gc -q --prune=now');
  const undone = await restoreCheckpoint(agent.ws, saved);
  expect(agent.sh('cat a.txt d/n run.log; test -x d/n; test ! -e later.txt')).toBe('edited\nnew\nlog');
  expect(await snapshot(agent.ws)).toBe(saved);
  await restoreCheckpoint(agent.ws, undone);
  expect(agent.sh('ls')).toBe('later.txt\nrun.log');
  expect(index()).toEqual(before);
  await expect(restoreCheckpoint(agent.ws, 'f'.repeat(40))).rejects.toThrow(/no checkpoint/);
});

test('an ignored file is in the snapshot exactly when the agent tracks it', async () => {
  const { user, launch } = scene({ '.gitignore': '*.log\n' });
  user.sh('echo old > tracked.log; git add -f tracked.log; git commit -qm log');
  const agent = await launch();
  const after = async (script) => {
    agent.sh(script);
    return (await agent.list(await snapshot(agent.ws))).slice(1);
  };
  expect(await after('echo x > forced.log; echo x > plain.log')).toEqual(['tracked.log']);
  expect(await after('git add -f forced.log')).toEqual(['forced.log', 'tracked.log']);
  expect(await after('rm tracked.log')).toEqual(['forced.log']);
  expect(await after('echo rebuilt > tracked.log')).toEqual(['forced.log', 'tracked.log']);
  expect(await after('mkdir out; echo x > out/x')).toContain('out/x');
  expect(await after('echo out/ >> .gitignore')).toEqual(['forced.log', 'tracked.log']);
  expect(await after('git rm -q --cached tracked.log')).toEqual(['forced.log']);

  const saved = await checkpoint(agent.ws);
  await after('git rm -qf forced.log');
  await restoreCheckpoint(agent.ws, saved);
  expect(await snapshot(agent.ws)).toBe(saved);
});

test("the user's own ignore rules hold in a workspace", async () => {
  const { root, user, launch } = scene();
  root.write({ 'home/.config/git/ignore': '.DS_Store' });
  user.write({ '.git/info/exclude': 'notes' });
  const agent = await launch();
  agent.write({ '.DS_Store': '', notes: '' });
  expect(await agent.list(await snapshot(agent.ws))).toEqual(['a.txt', 'b.txt']);
});

test('a nested repository with no commit counts as a plain folder', async () => {
  const agent = await scene().launch();
  agent.sh('git init -q app; echo x > app/main.rs; git init -q hollow');
  expect(await agent.list(await snapshot(agent.ws))).toEqual(['a.txt', 'app/main.rs', 'b.txt']);
});

test('a nested repository is a link until its .git is removed, and then its files count', async () => {
  const agent = await scene().launch();
  agent.sh('git init -q app; cd app; echo x > main.rs; git add -A; git commit -qm x');
  expect(await agent.list(await snapshot(agent.ws))).toEqual(['a.txt', 'app', 'b.txt']);
  agent.sh('mv app/.git ../app.git');
  expect(await agent.list(await snapshot(agent.ws))).toEqual(['a.txt', 'app/main.rs', 'b.txt']);
});

test('overlapping calls agree, and a lock left by a crash blocks none', async () => {
  const agent = await scene().launch();
  await snapshot(agent.ws);
  place(agent.ws.trusted).write({ 'snapshot-index.lock': '' });
  agent.write({ 'c.txt': 'new\n' });
  const trees = await Promise.all([snapshot, checkpoint, snapshot, checkpoint].map((take) => take(agent.ws)));
  expect(new Set(trees).size).toBe(1);
  expect(await agent.list(trees[0])).toContain('c.txt');
});

test('after any edits, the snapshot is the tree that git add gives, and undo returns to it', async () => {
  const agent = await scene().launch();
  const path = fc.constantFrom('x', 'x/y', 'x/y/z', 'é b', '-n', ':(top)', '*', 'X', '"q\\', 'two\nlines');
  const step = fc.tuple(path, fc.constantFrom('write', 'remove', 'link', 'executable'), fc.nat(9));
  const history: string[] = [];
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      for (const [name, verb, content] of steps) applyStep(agent.dir, name, verb, content);
      const tree = await checkpoint(agent.ws);
      expect(tree).toBe(agent.sh('export GIT_INDEX_FILE=../fresh; rm -f ../fresh; git add -A; git write-tree'));
      history.push(tree);
    }),
    { seed: 1, numRuns: 30, endOnFailure: true },
  );
  for (const tree of history.filter((_, at) => at % 3 === 0)) {
    await restoreCheckpoint(agent.ws, tree);
    expect(await snapshot(agent.ws)).toBe(tree);
  }
});

function applyStep(dir, name, verb, content) {
  const parts = name.split('/');
  for (let depth = 1; depth < parts.length; depth++) {
    const parent = join(dir, ...parts.slice(0, depth));
    if (lstatSync(parent, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(parent, { force: true });
    mkdirSync(parent);
  }
  const file = join(dir, name);
  rmSync(file, { recursive: true, force: true });
  if (verb === 'link') symlinkSync('a.txt', file);
  else if (verb !== 'remove') writeFileSync(file, `${content}`, { mode: verb === 'write' ? 0o644 : 0o755 });
}

test('undo overwrites nothing that no checkpoint holds', async () => {
  const agent = await scene().launch();
  agent.write({ '.env': 'old', data: 'a file', 'pkg/lib.js': 'old', 'a.txt': 'old' });
  const tree = await checkpoint(agent.ws);
  agent.sh('rm data; mv pkg pkg.old');
  await snapshot(agent.ws);
  agent.sh('mv pkg.old pkg; cd pkg; git init -q; git add .; git commit -qm nested');
  const unsaved = { '.env': 'new', 'data/results': 'new', 'pkg/lib.js': 'new' };
  agent.write({ ...unsaved, '.gitignore': '.env\ndata/\n', 'a.txt': 'new' });
  await restoreCheckpoint(agent.ws, tree);
  expect([...Object.keys(unsaved), 'a.txt'].map(agent.read)).toEqual(['new', 'new', 'new', 'old']);
});

test('edits of one size within one second each give their own checkpoint, and a step back gives the earlier one', async () => {
  const agent = await scene().launch();
  const after = (n) => {
    agent.write({ 'a.txt': `${n % 10}\n`, 'new/c.txt': `${n % 5}\n` });
    return checkpoint(agent.ws);
  };
  const trees = [];
  for (let n = 0; n < 20; n++) trees.push(await after(n));
  expect(new Set(trees).size).toBe(10);
  expect(trees.slice(10)).toEqual(trees.slice(0, 10));
});
