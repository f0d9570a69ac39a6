import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { databaseFile } from '../../../main/store/open.ts';
import { until } from '../../support/belay.ts';
import { useRig } from '../adapters/rig.ts';
import { subjects } from '../adapters/subjects.ts';

const rig = useRig();
const step = { run: 'echo step >> steps.txt' };
const stalled = (name, cause) =>
  until(async () => [await rig.belay.agent(name)].find(({ stall }) => stall?.cause === cause), `${name}: ${cause}`);

/** Oldest first: each wait in an agent's story, and its end. */
async function waitsOf(name) {
  const { turns } = await rig.belay.call('evidence.story', { agent: name });
  const lines = turns.toReversed().flatMap(({ lines }) => lines);
  return lines
    .filter(({ receipt }) => receipt.reason.startsWith('stall.'))
    .map(({ receipt, sequel }) => [receipt.reason, sequel?.reason]);
}

/** One agent of each kind, side by side. Each model answers with `trouble` until the test lifts it. */
async function launchAll(trouble) {
  const scene = { isLifted: false, agents: [] };
  const script = async ({ results }) =>
    (!scene.isLifted && (await trouble())) || (results.length === 0 ? step : undefined);
  scene.agents = await Promise.all(subjects.map((subject) => rig.launch(subject, script)));
  return scene;
}

/** `cause` is the wait that stands out in each one's story. */
async function expectDoneOnce(agents, cause?) {
  for (const { name, worktree } of agents) {
    await rig.belay.held(name, 'change.land');
    expect(readFileSync(join(worktree, 'steps.txt'), 'utf8')).toBe('step\n');
    expect(await rig.belay.agent(name)).toMatchObject({ problem: null, stall: null });
    expect([...new Set((await waitsOf(name)).map(String))]).toEqual(cause ? [`stall.${cause},stall.over`] : []);
  }
}

test('a rate limit shows with its reset, and each agent goes on by itself, no sooner', async () => {
  const scene = await launchAll(() => ({ fail: 429, message: 'Slow down', headers: { 'retry-after': '3' } }));
  for (const agent of scene.agents) {
    const { problem, stall, state } = await stalled(agent.name, 'rate-limit');
    expect(state).toBe('working');
    expect(problem).toMatch(/has rate-limited it\. Slow down\. Belay (tries|asked) again at \d/);
    expect(Date.parse(stall.retryAt)).toBeGreaterThan(0);
  }
  scene.isLifted = true;
  await expectDoneOnce(scene.agents, 'rate-limit');
  const [builtIn] = scene.agents.slice(-1);
  const [refused] = await builtIn.receipts('model.response');
  const [, again] = await builtIn.receipts('model.request');
  expect(Date.parse(again.ts) - Date.parse(refused.ts)).toBeGreaterThanOrEqual(2900);
  expect(refused.details.summary).toMatch(/was rate-limited/);
});

test('a model that accepts and never answers is asked again', async ({ onTestFinished }) => {
  const settings = await rig.belay.call('settings.get', {});
  await rig.belay.call('settings.set', { ...settings, modelSilenceSeconds: 1 });
  onTestFinished(() => rig.belay.call('settings.set', settings));
  const scene = await launchAll(() => new Promise(() => {}));
  for (const { name } of scene.agents) expect((await stalled(name, 'silence')).problem).toMatch(/has sent nothing for/);
  const [first] = scene.agents;
  await until(async () => /asked again at .* waits for the answer/.test((await rig.belay.agent(first.name)).problem));
  scene.isLifted = true;
  await expectDoneOnce(scene.agents, 'silence');
  const summaries = (await first.receipts('model.response')).map(({ details }) => details.summary);
  expect(summaries).toContainEqual(expect.stringMatching(/timed out$/));
});

test('an expired login shows with its remedy, and the turn goes on once it is good again', async () => {
  const scene = await launchAll(() => ({
    fail: 401,
    message: 'Token expired',
    headers: { 'x-should-retry': 'false' },
  }));
  const found = await Promise.all(scene.agents.map(({ name }) => stalled(name, 'login')));
  expect(found[0].problem).toMatch(/answered 401\. Token expired\. Run `belay login claude`.* tries again at/);
  scene.isLifted = true;
  await expectDoneOnce(scene.agents, 'login');
});

test('each wait has one line however many tries it takes, and stopping the agent ends it', async () => {
  const limited = (seconds) => ({ fail: 429, headers: { 'retry-after': String(seconds) } });
  const answers = [limited(0), limited(0), step, limited(18_000)];
  const { name } = await rig.launch(subjects.at(-1), () => answers.shift());
  const over = ['stall.rate-limit', 'stall.over'];
  await expect.poll(() => waitsOf(name), { timeout: 30_000 }).toEqual([over, ['stall.rate-limit', undefined]]);
  await rig.belay.call('agents.stop', { agent: name });
  expect(await waitsOf(name)).toEqual([over, over]);
});

test('a login that Claude Code keeps trying by itself shows meanwhile, and no longer once it works', async () => {
  let isLifted = false;
  const script = ({ results }) => (isLifted ? [step][results.length] : { fail: 401, message: 'Token expired' });
  const agent = await rig.launch(subjects[0], script);
  expect(await stalled(agent.name, 'login')).toMatchObject({
    state: 'working',
    problem: expect.stringMatching(/^\S+ answered 401\. Token expired\. Run `belay login claude`/),
  });
  isLifted = true;
  await expectDoneOnce([agent], 'login');
});

test('half-done work is not queued while Belay will try again, and is once the agent is stopped', async () => {
  const { name } = await rig.launch(subjects.at(-1), ({ results }) => [step][results.length] ?? { fail: 401 });
  await until(
    async () => (await rig.belay.agent(name)).stall?.retryAt && (await rig.belay.agent(name)).state !== 'working',
  );
  expect(await rig.belay.receipts({ agent: name, verdict: 'escalate' })).toEqual([]);
  await rig.belay.call('agents.stop', { agent: name });
  await rig.belay.held(name, 'change.land');
});

const faults = {
  'the database is locked': () => {
    const db = new Database(databaseFile(rig.belay.home)).exec('BEGIN IMMEDIATE');
    return () => db.close();
  },
  'the policy is invalid': () => {
    const file = join(rig.belay.home, 'policy.yaml');
    const before = readFileSync(file);
    writeFileSync(file, 'rules: [');
    return () => writeFileSync(file, before);
  },
};

test.for(Object.keys(faults))('while %s nothing runs, and afterwards each turn goes on', async (fault) => {
  const asked = { count: 0, answer: Promise.withResolvers() };
  const scene = await launchAll(() => ++asked.count && asked.answer.promise);
  await until(() => asked.count === subjects.length);
  const mend = faults[fault]();
  try {
    scene.isLifted = true;
    if (fault.includes('policy')) await until(async () => (await rig.belay.call('status', {})).invalidPolicy);
    asked.answer.resolve();
    for (const agent of scene.agents) {
      expect((await stalled(agent.name, 'halt')).problem).toMatch(/^Its calls are held\. .*(locked|policy\.yaml)/s);
      expect(agent.has('steps.txt')).toBe(false);
    }
    expect(await rig.belay.cli(['doctor', '--no-trial'])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^fail .*(locked|policy\.yaml)/m),
    });
  } finally {
    mend();
  }
  await expectDoneOnce(scene.agents);
});

test.for(Object.keys(faults))(
  'asking again and again while %s spends no budget, and a real loop still does',
  async (fault, context) => {
    const { belay } = rig;
    const settings = await belay.call('settings.get', {});
    await belay.call('settings.set', { ...settings, budgets: { ...settings.budgets, repeats: 3, actions: 10 } });
    context.onTestFinished(() => belay.call('settings.set', settings));
    const agent = await belay.launch(belay.repo(undefined, fault.split(' ')[1]));
    const ask = (key) =>
      belay.ask(agent, 'shell', { command: 'npm test' }, { key, signal: AbortSignal.timeout(10_000) });
    const mend = faults[fault]();
    try {
      if (fault.includes('policy')) await until(async () => (await belay.call('status', {})).invalidPolicy);
      for (let n = 0; n < 12; n++) expect(await ask(`step-${n % 2}`)).toMatchObject({ verdict: 'deny' });
    } finally {
      mend();
    }
    await until(async () => (await ask('step-0')).proceed);
    for (const key of ['second', 'third']) expect(await ask(key)).toMatchObject({ proceed: true });
    void ask('fourth').catch(() => {});
    await belay.held(agent.name, 'budget.extend');
  },
);

test('a wait that a crash cut short has its end in the story, once', async () => {
  const { name } = await rig.launch(subjects.at(-1), () => ({ fail: 429, headers: { 'retry-after': '600' } }));
  await stalled(name, 'rate-limit');
  await rig.belay.restart();
  await rig.belay.restart();
  expect(await waitsOf(name)).toEqual([['stall.rate-limit', 'stall.over']]);
  expect(await rig.belay.receipts({ agent: name, rule: 'stall.over' })).toHaveLength(1);
});
