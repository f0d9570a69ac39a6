import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as settle } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createLimits } from '../../../main/limits/limits.ts';
import { openStore } from '../../../main/store/open.ts';
import { Settings } from '../../../protocol/settings.ts';

function rig(budgets = {}) {
  const home = mkdtempSync(join(tmpdir(), 'belay-limits-'));
  const db = openStore(home);
  onTestFinished(() => {
    vi.useRealTimers();
    db.close();
    rmSync(home, { recursive: true });
  });
  const queue = [];
  const dispatch = (_, { args }) =>
    new Promise((resolve) => queue.push({ args, decide: (state) => resolve({ reason: 'No.', approval: { state } }) }));
  const start = () => createLimits({ db, settings: () => Settings.parse({ budgets }), changed() {} });
  const it = {
    queue,
    limits: start(),
    restart: () => Object.assign(it, { limits: start() }),
    async act(kind = 'shell', args: object = { command: randomUUID() }, { adapter = 'claude', signal } = {}) {
      const action = { key: randomUUID(), kind, args, fingerprint: JSON.stringify(args), maker: { id: 'a', adapter } };
      const decision = await it.limits.guard(action, { agentId: 'a', signal }, dispatch);
      if (decision?.verdict !== 'deny') it.limits.count(action);
      return decision?.verdict ?? 'allow';
    },
    async acts(commands: string) {
      const verdicts = [];
      for (const command of commands) verdicts.push(await now(it.act('shell', { command })));
      return verdicts.join(' ');
    },
    spend: (inputTokens, outputTokens = 0) => it.act('model.response', { inputTokens, outputTokens }),
  };
  return it;
}
const now = (verdict) => Promise.race([verdict, settle('held')]);

test('an action budget warns, then holds, and one yes buys one more budget', async () => {
  const it = rig({ actions: 5 });
  expect(await it.acts('abcdef')).toBe('allow allow allow warn allow held');
  expect(it.queue.map(({ args }) => args)).toEqual([{ limit: 'actions', used: 5, by: 5 }]);
  it.queue[0].decide('approved');
  await settle();
  expect(await it.acts('ghijk')).toBe('allow warn allow allow held');
});

test('what was spent and what was granted survive a restart', async () => {
  const it = rig({ actions: 2 });
  await it.acts('abc');
  it.queue[0].decide('approved');
  await settle();
  expect(await it.restart().acts('de')).toBe('warn held');
  expect(await it.restart().acts('e')).toBe('held');
});

test('actions at the same moment cannot overspend, and share one approval', async () => {
  const it = rig({ actions: 2 });
  expect(await Promise.all([1, 2, 3, 4].map(() => now(it.act())))).toEqual(['allow', 'warn', 'held', 'held']);
  expect(it.queue).toHaveLength(1);
});

test('after a no, the agent is denied without asking again until the next prompt', async () => {
  const it = rig({ actions: 1 });
  await it.act();
  const held = it.act();
  it.queue[0].decide('rejected');
  expect([await held, await it.act(), it.queue.length]).toEqual(['deny', 'deny', 1]);
  await it.act('prompt', { text: 'go on' });
  expect([await now(it.act()), it.queue.length]).toEqual(['held', 2]);
});

test('a token budget warns both the person and the model, and holds the next model call', async () => {
  const it = rig({ tokens: 1000 });
  expect([await it.spend(700), await it.spend(50, 50), await it.act(), await it.spend(300)].join(' ')).toBe(
    'allow warn warn allow',
  );
  expect(await now(it.restart().act('model.request', {}))).toBe('held');
  expect(it.queue[0].args).toEqual({ limit: 'tokens', used: 1100, by: 1000 });
});

test('only working time counts against the minutes', async () => {
  const it = rig({ minutes: 10 });
  vi.useFakeTimers({ toFake: ['performance'] });
  const pass = (minutes) => vi.advanceTimersByTime(minutes * 60_000);
  await it.act('prompt', {});
  pass(5);
  await it.act('turn.end', {});
  pass(600);
  await it.act('prompt', {});
  it.limits.setPaused(true);
  const paused = it.act();
  pass(600);
  it.limits.setPaused(false);
  expect(await paused).toBe('allow');
  it.limits.excuse('a');
  pass(600);
  expect(await it.act()).toBe('allow');
  pass(4);
  expect(await it.act()).toBe('warn');
  pass(1);
  expect(await now(it.act())).toBe('held');
});

test.each([
  ['aaaaa', 'allow allow allow warn held'],
  ['aaabaaa', 'allow allow allow allow allow allow allow'],
  ['ababababa', 'allow allow allow allow allow allow warn allow held'],
  ['atbtctdtet', Array(10).fill('allow').join(' ')],
])('with four repeats allowed, the commands %s get: %s', async (commands, verdicts) => {
  expect(await rig({ repeats: 4 }).acts(commands)).toBe(verdicts);
});

test('an extension of repeats ends with its loop', async () => {
  const it = rig({ repeats: 2 });
  await it.acts('aaa');
  it.queue[0].decide('approved');
  await settle();
  expect(await it.acts('abbb')).toBe('warn allow warn held');
});

test('a pause holds each seam until it ends, and outlasts a restart', async () => {
  const it = rig();
  it.limits.setPaused(true);
  it.restart();
  const held = ['shell', 'prompt', 'model.request', 'net.connect', 'report'].map((kind) => it.act(kind, {}));
  expect(new Set(await Promise.all(held.map(now)))).toEqual(new Set(['held']));
  it.limits.setPaused(false);
  expect(new Set(await Promise.all(held))).toEqual(new Set(['allow']));
  expect(it.restart().limits.paused()).toBe(false);
});

test('nothing holds a shutdown, the record of what ran, or a canary', async () => {
  const it = rig({ tokens: 1 });
  await it.spend(5);
  it.limits.setPaused(true);
  const free = [it.act('session.end'), it.act('tool.result'), it.spend(1), it.act('shell', {}, { adapter: 'canary' })];
  expect(await Promise.all(free.map(now))).toEqual(['allow', 'allow', 'allow', 'allow']);
});

test('an action whose caller leaves during a pause never runs', async () => {
  const it = rig();
  it.limits.setPaused(true);
  const caller = new AbortController();
  const held = it.act('shell', {}, { signal: caller.signal });
  caller.abort();
  expect(await held).toBe('deny');
});

test('usage is kept for each local day, with cost only where it was reported', async () => {
  const it = rig();
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2026, 0, 30, 23, 59) });
  await it.spend(10, 1);
  await it.spend(20, 2);
  vi.setSystemTime(new Date(2026, 0, 31, 0, 1));
  await it.spend(5, 5);
  for (const total of [1, 1.5, 1.5, Number.NaN, 0.25]) it.restart().limits.cost('a', total);
  expect(it.limits.usage()).toMatchObject([
    { agentId: 'a', day: '2026-01-31', inputTokens: 5, outputTokens: 5, costUsd: 1.75 },
    { agentId: 'a', day: '2026-01-30', inputTokens: 30, outputTokens: 3, costUsd: null },
  ]);
});

test('a yes to a note that the agent did not wait for leaves its working time counted', async () => {
  const it = rig({ minutes: 10 });
  vi.useFakeTimers({ toFake: ['performance'] });
  await it.act();
  const note = { key: 'note', kind: 'memory.write', args: {}, maker: { id: 'a', adapter: 'claude' } };
  await it.limits.guard(note, { agentId: 'a', detached: true }, () => {});
  vi.advanceTimersByTime(11 * 60_000);
  it.limits.count(note);
  expect(await now(it.act())).toBe('held');
});
