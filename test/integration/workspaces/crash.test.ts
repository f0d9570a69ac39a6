import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { planChange } from '../../../workspaces/change.ts';
import { checkLanding, findLanding } from '../../../workspaces/land.ts';
import { mirror } from '../../../workspaces/mirror.ts';
import { scene, trailer } from './scene.ts';

const landing = `
  import { writeFileSync } from 'node:fs';
  import { land } from ${JSON.stringify(new URL('../../../workspaces/land.ts', import.meta.url).href)};
  writeFileSync(process.env.HOME + '/pid', String(process.pid));
  await land(...JSON.parse(process.argv[1]));`;
const killSupervisor = 'kill -9 "$(cat "$HOME/pid")"';
/** As a power cut: the shell that runs git dies too. */
const killAll = `${killSupervisor} $PPID; exit 1`;

/** Lands in a process of its own, and runs `fault` when git is called with arguments that match. */
async function crashAt(pattern, fault) {
  const world = scene({ 'a.txt': 'old\n', 'b.txt': 'old\n', 'gone/file': 'old\n', 'mine.txt': 'old\n' });
  const agent = await world.launch();
  agent.sh('echo new > a.txt; echo new > b.txt; echo new > added.txt; git rm -qr gone; echo new > gone');
  world.user.write({ 'mine.txt': 'mine\n' });
  const change = await agent.change();
  const path = process.env.PATH;
  world.standIn('git', `case "$*" in ${pattern}) ${fault};; esac; exec git "$@"`);
  const args = ['--input-type=module', '-e', landing, JSON.stringify([agent.ws, change, `Work\n\n${trailer()}`])];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ELECTRON_RUN_AS_NODE: '1' };
  const [, signal] = await once(spawn(process.execPath, args, { env, stdio: 'ignore' }), 'exit');
  vi.stubEnv('PATH', path);
  expect(signal).toBe('SIGKILL');
  return { ...world, agent, change, settle: () => findLanding(agent.ws, change, trailer()) };
}

const branchMove = '"update-ref -m belay: land"*';
const checkoutMove = '"read-tree --no-recurse"*';
const whole = 'git fsck --no-dangling; find .git -name "*.lock"; git status --porcelain; git rev-list --count main';

test.each([
  ['before the commit is made', '"commit-tree -p"*', `${killSupervisor}; exit 1`, false],
  ['holding the lock of the branch', branchMove, `touch .git/refs/heads/main.lock; ${killAll}`, false],
  ['between the branch and the checkout', checkoutMove, killAll, true],
  [
    'halfway through the checkout',
    checkoutMove,
    `touch .git/index.lock; rm gone/file; echo new > a.txt; : > b.txt; ${killAll}`,
    true,
  ],
  ['before the base advances', '"update-ref -m belay --stdin"', `${killSupervisor}; exit 1`, true],
])(
  'a kill %s is settled, with the repository whole and the diff landed once',
  async (_name, pattern, fault, landed) => {
    const { user, agent, settle } = await crashAt(pattern, fault);
    expect(await settle()).toBe(landed ? user.sh('git rev-parse main') : null);
    if (!landed) await agent.land();
    expect(await settle()).toBe(user.sh('git rev-parse main'));
    expect(user.sh(whole)).toBe(' M mine.txt\n2');
    expect(await planChange(agent.ws)).toEqual({ state: 'empty' });
  },
);

test('once the branch is moving, the checkout follows even though the supervisor is dead', async () => {
  const { user } = await crashAt(branchMove, killSupervisor);
  await expect
    .poll(() => user.sh(whole.replace('git status', 'git --no-optional-locks status')))
    .toBe(' M mine.txt\n2');
});

test('a restart waits for a landing that is still under way', async () => {
  const { user, settle } = await crashAt(branchMove, `${killSupervisor}; sleep 2`);
  expect(await settle()).toBe(user.sh('git rev-parse main'));
  expect(user.sh(whole)).toBe(' M mine.txt\n2');
});

test('edits that the user makes after a crash survive the settling', async () => {
  const { user, settle } = await crashAt(checkoutMove, killAll);
  user.write({ 'a.txt': 'mine\n', 'added.txt': 'mine\n' });
  await settle();
  expect(user.sh('git status --porcelain; cat a.txt added.txt b.txt')).toBe(
    ' M a.txt\n M added.txt\n M mine.txt\nmine\nmine\nnew',
  );
});

test('a landing that cannot be recorded still counts, and the base catches up', async () => {
  const { user, launch, standIn } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': 'first\n' });
  const path = process.env.PATH;
  standIn('git', 'case "$*" in "update-ref -m belay --stdin") exit 128;; esac; exec git "$@"');
  expect(await agent.land()).toBe(user.sh('git rev-parse main'));
  vi.stubEnv('PATH', path);
  agent.write({ 'a.txt': 'second\n' });
  await agent.land();
  expect(user.read('a.txt')).toBe('second\n');
});

test('an edit made at the last moment takes the landing back', async () => {
  const { user, launch, standIn } = scene();
  const agent = await launch();
  agent.write({ 'a.txt': 'agent\n' });
  standIn('git', `case "$*" in ${checkoutMove}) echo mine > a.txt;; esac; exec git "$@"`);
  await expect(agent.land()).rejects.toThrow(/uncommitted edits to a.txt/);
  expect(user.sh(`${whole}; cat a.txt`)).toBe(' M a.txt\n1\nmine');
});

test("a stale lock on Belay's refs is cleared, and the user's own lock is respected", async () => {
  const { user, launch } = scene();
  const agent = await launch();
  const commit = agent.commit({ 'a.txt': 'agent\n' });
  user.write({ '.git/refs/heads/belay/agent1.lock': '', '.git/index.lock': '' });
  expect(await mirror(agent.ws)).toBe(commit);
  await expect(checkLanding(agent.ws, await agent.change())).rejects.toThrow(/index.lock exists/);
  expect(user.has('.git/index.lock')).toBe(true);
});
