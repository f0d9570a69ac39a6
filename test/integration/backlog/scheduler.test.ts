import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { until } from '../../support/belay.ts';
import { gated } from './rig.ts';
import { sharedNight } from './shared-night.ts';

const night = sharedNight();
const statesOf = (...names) => Promise.all(names.map(async (name) => (await night.task(name)).state));
const json = async (...args) => JSON.parse((await night.cli(args)).stdout);

test('a task goes from the command line through review to done, and its agent has its name', async () => {
  const repo = night.newRepo();
  const added = await json(
    'task',
    'add',
    '--repo',
    repo,
    '--name',
    'first',
    '--json',
    '--',
    'sh',
    '-c',
    'echo 1 > one',
  );
  expect(added).toEqual({ id: expect.any(String), name: 'first', state: expect.stringMatching(/queued|running/) });
  await night.reaches('first', 'review');
  await night.land('first');
  await night.reaches('first', 'done');
  expect(await json('task', 'list', '--json')).toMatchObject([{ id: added.id, state: 'done', agents: ['first'] }]);
  expect(await night.cli(['task', 'cancel', 'first'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is done/),
  });
  expect((await night.cli(['task', 'add', '--repo', repo, '--attempts', '0', '--', 'true'])).code).toBe(2);
  for (const [args, cause] of [
    [['--name', 'FIRST'], 'in use'],
    [['--after', 'nothing'], 'no task named nothing'],
    [['--cron', '61 * * * *'], "Can't use the schedule"],
    [['--base', 'nowhere'], 'no branch'],
  ])
    expect((await night.cli(['task', 'add', '--repo', repo, ...args, '--', 'true'])).stderr).toContain(cause);
  expect(await night.call('tasks.list', {})).toHaveLength(1);
});

test('a task that was added in a subfolder starts there', async () => {
  const repo = night.newRepo({ 'api/own': '' });
  await night.sh(join(repo, 'api'), 'below', 'test -e own');
  expect(await night.reaches('below', 'done')).toMatchObject({ repo });
});

test('no more agents work than there are places, in the order that the person gave, and the machine stays awake', async () => {
  await night.set({ concurrency: 2 });
  const repo = night.newRepo();
  const awake = join(night.userHome, 'awake');
  for (const name of ['a', 'b', 'c', 'd']) await night.sh(repo, name, `${gated} echo > ${name}`);
  await night.inState('b', 'working');
  await night.call('tasks.move', { task: 'd', to: 'c' });
  expect(await statesOf('a', 'b', 'c', 'd')).toEqual(['running', 'running', 'queued', 'queued']);
  await expect.poll(() => existsSync(awake)).toBe(true);
  await night.release('a');
  await night.reaches('a', 'review');
  await night.inState('d', 'working');
  expect(await statesOf('b', 'c', 'd')).toEqual(['running', 'queued', 'running']);
  await night.call('tasks.cancel', { task: 'b' });
  await night.inState('c', 'working');
  expect(await night.agent('b')).toMatchObject({ archived: true });
  await night.cancelAll();
  await expect.poll(() => existsSync(awake)).toBe(false);
});

test('a task starts from the tip that its dependency made, a failure shows down the chain, and a cycle is refused', async () => {
  const repo = night.newRepo();
  await night.sh(repo, 'schema', '[ -e mended ] && echo v1 > schema');
  await night.sh(repo, 'api', 'cp schema api', { after: ['schema'] });
  await night.sh(repo, 'docs', 'true', { after: ['api'] });
  await expect(night.call('tasks.edit', { task: 'api', changes: { after: ['docs'] } })).rejects.toMatchObject({
    code: 'task.cycle',
  });
  await night.reaches('schema', 'failed');
  expect(await night.task('docs')).toMatchObject({
    state: 'blocked',
    problem: 'It waits for schema, which failed. It exited with 1.',
  });
  night.commit(repo, { mended: '' });
  await night.call('tasks.retry', { task: 'schema' });
  expect(await night.reaches('schema', 'review')).toMatchObject({ agents: ['schema', 'schema-2'] });
  expect(await night.task('api')).toMatchObject({ state: 'blocked', problem: null, agents: [] });
  await night.land('schema-2');
  await night.land('api');
  expect(readFileSync(join(repo, 'api'), 'utf8')).toBe('v1\n');
  expect(await night.reaches('docs', 'done')).toMatchObject({ attempts: [{ state: 'unchanged' }] });
});

test('landing one of several attempts archives the rest, and each gets its own model', async () => {
  const repo = night.newRepo();
  const script = ({ turn, body }) => (turn === 0 ? { write: 'by', content: body.model } : undefined);
  await night.scripted(repo, 'best', script, { attempts: 3, also: [{ agent: night.builtIn, model: 'other' }] });
  const { attempts } = await night.reaches('best', 'review');
  expect(attempts.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'best review',
    'best-2 review',
    'best-3 review',
  ]);
  const [chosen, rival] = [await night.held('best-2'), await night.held('best-3')];
  await night.approve(chosen, { wait: false });
  await expect(night.approve(rival)).rejects.toMatchObject({ code: 'task.attempt-chosen' });
  await night.taskWhen('best', (task) => task.attempts.map(({ state }) => state).join() === 'archived,landed,archived');
  expect(readFileSync(join(repo, 'by'), 'utf8')).toBe('other');
  expect((await night.task('best')).state).toBe('done');
  expect(await night.call('queue.list', {})).toEqual([]);
});

test('after a kill the same agent goes on by itself, and a finished one is not run again', async () => {
  await night.set({ concurrency: 1 });
  const repo = night.newRepo();
  await night.sh(repo, 'over', 'echo ran >> log');
  await night.reaches('over', 'review');
  const asked = Promise.withResolvers();
  let isKilled = false;
  await night.scripted(repo, 'cut', ({ turn }) => {
    if (turn === 0) return { run: 'echo ran >> once' };
    asked.resolve();
    return isKilled ? undefined : new Promise(() => {});
  });
  await night.sh(repo, 'later', 'echo > later');
  await asked.promise;
  isKilled = true;
  await night.restart();
  await night.reaches('later', 'review');
  expect(await night.reaches('cut', 'review')).toMatchObject({ agents: ['cut'] });
  expect(readFileSync(join((await night.agent('cut')).worktree, 'once'), 'utf8')).toBe('ran\n');
  expect(readFileSync(join((await night.agent('over')).worktree, 'log'), 'utf8')).toBe('ran\n');
});

test('a rate limit holds new starts for that provider alone, until its reset', async () => {
  const repo = night.newRepo();
  let isLimited = true;
  await night.scripted(repo, 'limited', () => (isLimited ? { fail: 429, headers: { 'retry-after': '4' } } : undefined));
  await until(async () => (await night.agent('limited'))?.stall);
  await night.scripted(repo, 'behind', []);
  await night.sh(repo, 'elsewhere', gated);
  await night.reaches('elsewhere', 'running');
  expect(await night.task('behind')).toMatchObject({ state: 'queued', problem: expect.stringMatching(/rate-limited/) });
  isLimited = false;
  await night.reaches('behind', 'done');
  await night.reaches('limited', 'done');
});

test("the night's budget stops new starts and says so, until it is raised", async () => {
  const { night: before } = await night.call('tasks.overview', {});
  await night.set({ concurrency: 1, budget: { tokens: before.tokens + 1 } });
  const repo = night.newRepo();
  await night.scripted(repo, 'spender', []);
  await night.sh(repo, 'poor', 'true');
  await night.reaches('spender', 'done');
  expect(await night.task('poor')).toMatchObject({
    state: 'queued',
    problem: expect.stringMatching(/budget is spent/),
  });
  expect((await night.cli(['task', 'list'])).stdout).toContain("The night's budget is spent");
  await night.set();
  await night.reaches('poor', 'done');
});

test('the runs of a schedule never overlap, leave no card if they change nothing, and missed ones are made up once', async () => {
  const repo = night.newRepo();
  await night.sh(repo, 'often', gated, { cron: '* * * * * *' });
  await night.inState('often', 'working');
  await night.sh(repo, 'clock', 'sleep 2.5');
  await night.reaches('clock', 'done');
  expect((await night.task('often')).agents).toEqual(['often']);
  await night.release('often');
  await night.inState('often-2', 'working');
  expect(await night.call('queue.list', {})).toEqual([]);
  await expect.poll(async () => (await night.task('often')).agents).toEqual(['often-2']);
  await night.call('tasks.cancel', { task: 'often' });

  const { nextRunAt } = await night.sh(repo, 'yearly', 'true', { cron: '0 3 1 6 *', timeZone: 'Asia/Tokyo' });
  expect(nextRunAt).toMatch(/-05-31T18:00:00/);
  await night.kill('SIGTERM');
  new Database(join(night.home, 'belay.db'))
    .exec(`UPDATE tasks SET due_at = '2020-05-31T18:00:00.000Z' WHERE name = 'yearly'`)
    .close();
  await night.start();
  const after = await night.taskWhen('yearly', ({ state, agents }) => state === 'scheduled' && agents.length > 0);
  expect(after).toMatchObject({ agents: ['yearly'], nextRunAt });
});

test('while all agents are paused no task starts, and each that is queued then does', async () => {
  const repo = night.newRepo();
  await night.call('pause', { paused: true });
  await night.sh(repo, 'patient', 'true');
  await setTimeout(1500);
  expect(await night.task('patient')).toMatchObject({ state: 'queued', problem: expect.stringMatching(/paused/) });
  await night.call('pause', { paused: false });
  await night.reaches('patient', 'done');
});
