import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedNight } from './shared-night.ts';

const night = sharedNight();
const has = async (name, path) => existsSync(join((await night.agent(name)).worktree, path));
const attemptIs = (name, state) => night.taskWhen(name, ({ attempts }) => attempts[0]?.state === state);

describe.each(['builtin', 'claude'])('%s', (kind) => {
  const agent = () => ({ agent: kind === 'claude' ? 'claude' : night.builtIn });

  test('a held action ends after the set time, its card stays, and a later yes is spent once', async () => {
    await night.set({ heldMinutes: 0.005 });
    const name = `held-${kind}`;
    const ask = { run: 'echo ran >> held' };
    await night.scripted(
      night.newRepo(),
      name,
      [ask, ask, { run: 'echo > other' }, { say: 'One thing is left.' }, ask, ask],
      agent(),
    );
    await night.reaches(name, 'review');
    const { raw, results } = night.model.last(`Job ${name}.`);
    expect(raw).toContain('nobody is watching');
    expect(results.filter((result) => result.includes('Nobody has answered'))).toHaveLength(2);
    expect(await night.agent(name)).toMatchObject({ state: 'exited', parked: true });
    expect([await has(name, 'other'), await has(name, 'held')]).toEqual([true, false]);
    const cards = async () =>
      (await night.call('queue.list', {})).filter((row) => row.agent === name && row.kind === 'shell');
    if (kind === 'builtin') await night.restart();
    const [card, ...others] = await cards();
    expect(others).toEqual([]);

    await night.approve(card);
    await expect.poll(async () => (await cards()).filter(({ id }) => id !== card.id)).toHaveLength(1);
    await night.reaches(name, 'review');
    expect(readFileSync(join((await night.agent(name)).worktree, 'held'), 'utf8')).toBe('ran\n');
  });

  test('a question shows as one, and the answer wakes the same conversation', async () => {
    const name = `asks-${kind}`;
    await night.scripted(
      night.newRepo(),
      name,
      [{ say: 'I looked.\n\nQuestion: Red or blue?' }, { run: 'echo > blue' }],
      agent(),
    );
    expect(await attemptIs(name, 'question')).toMatchObject({
      state: 'review',
      attempts: [{ question: 'Red or blue?' }],
    });
    await night.cli(['send', name, 'Blue.']);
    await night.cli(['wait', name]);
    expect(await has(name, 'blue')).toBe(true);
    expect(await attemptIs(name, 'review')).toMatchObject({ agents: [name], attempts: [{ question: null }] });
  });
});

test("Claude Code's own question dialog frees its place, and its process ends when nobody comes", async () => {
  await night.set({ heldMinutes: 0.02 });
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which colour?', header: 'Colour', multiSelect: false, options }];
  await night.scripted(night.newRepo(), 'dialog', [{ tool: 'AskUserQuestion', input: { questions } }], {
    agent: 'claude',
  });
  await expect.poll(async () => (await night.agent('dialog'))?.parked).toBe(true);
  expect(await attemptIs('dialog', 'question')).toMatchObject({ attempts: [{ question: 'Which colour?' }] });
});

test('an agent that waits for a person frees its place', async () => {
  await night.set({ concurrency: 1 });
  const repo = night.newRepo();
  await night.scripted(repo, 'waits', [{ run: 'echo > held' }]);
  await night.sh(repo, 'next', 'echo > next');
  await night.reaches('next', 'review');
  await night.approve(await night.held('waits', 'shell'));
  await attemptIs('waits', 'review');
  expect(await has('waits', 'held')).toBe(true);
});

test('an agent that proposes its own diff does not wait for the answer', async () => {
  await night.scripted(night.newRepo(), 'eager', [
    { run: 'echo > work' },
    { call: 'propose_change', input: { message: 'Work' } },
  ]);
  await attemptIs('eager', 'review');
  await night.land('eager');
  expect((await night.reaches('eager', 'done')).problem).toBeNull();
});

test('a failing required check sends a diff back, a bounded number of times', async () => {
  await night.set({ checkRounds: 2 });
  const repo = night.newRepo({
    '.belay/policy.yaml': 'gates:\n  checks: [{name: unit, command: "cat work; test -e fixed"}]\n',
  });
  const first = [{ run: 'echo wrong-sum > work' }, { say: 'Done.' }];
  await night.scripted(repo, 'mends', [...first, { run: 'echo > fixed' }]);
  await night.scripted(repo, 'stubborn', first);
  expect(await night.reaches('mends', 'review')).toMatchObject({ problem: null });
  expect(night.model.last('Job mends.').prompts.at(-1)).toContain('wrong-sum');
  const { problem } = await night.reaches('stubborn', 'review');
  expect(problem).toBe('The required check "unit" failed, though it was sent back 2 times.');
  expect(await night.receipts({ agent: 'stubborn', rule: 'task.sent-back' })).toHaveLength(2);
});

test('a rejection wakes the agent, and so does a conflict with what has landed, but only once', async () => {
  const repo = night.newRepo();
  await night.sh(repo, 'rival', 'echo theirs > README.md');
  await night.scripted(repo, 'woken', [{ run: 'echo 1 > README.md' }, { say: 'Done.' }, { run: 'echo 2 > README.md' }]);
  const [{ approval }] = (await night.reaches('woken', 'review')).attempts;
  await night.call('queue.reject', { id: approval, reason: 'Make it 2.' });
  await night.taskWhen(
    'woken',
    ({ state, attempts: [now] }) => state === 'review' && now.approval && now.approval !== approval,
  );
  await night.land('rival');
  expect(await night.reaches('woken', 'failed')).toMatchObject({
    problem: expect.stringMatching(/conflicts with main in README.md/),
  });
  expect(night.model.last('Job woken.').prompts.at(-1)).toContain('README.md');
  await night.restart();
  await night.call('agents.wait', { agent: 'woken' });
  expect(night.model.last('Job woken.').prompts.filter((text) => text.includes('conflicts with'))).toHaveLength(1);
});

test('after a crash the reminder comes before a newer message, and after a second it holds both', async () => {
  await night.scripted(night.newRepo(), 'corrected', () => new Promise(() => {}));
  const prompts = () => night.model.last('Job corrected.')?.prompts ?? [];
  await expect.poll(prompts).not.toEqual([]);
  await night.call('agents.send', { agent: 'corrected', text: 'Make it blue.' });
  for (const crashes of [1, 2]) {
    await night.restart();
    const reminders = () => prompts().join('\n').split('you were last asked').slice(1);
    await expect.poll(reminders).toHaveLength(crashes);
    expect(reminders().at(-1)).toMatch(/^[^\n]*\s+Job corrected\.\s+Make it blue\.\s*$/);
  }
});

test('a cancelled task whose agent is restored and lands is done, and what waited for it starts', async () => {
  const repo = night.newRepo();
  await night.sh(repo, 'regretted', 'echo 1 > one');
  await night.sh(repo, 'sequel', 'cat one > two', { after: ['regretted'] });
  await night.reaches('regretted', 'review');
  await night.call('agents.archive', { agent: 'regretted' });
  await night.reaches('regretted', 'cancelled');
  await night.call('agents.restore', { agent: 'regretted' });
  await night.land('regretted');
  await night.reaches('sequel', 'review');
  expect((await night.task('regretted')).state).toBe('done');
});

test('a turn that the provider refuses is a failure with its cause, not finished work', async () => {
  await night.scripted(night.newRepo(), 'refused', () => ({ fail: 400, message: 'No such model' }));
  expect((await night.reaches('refused', 'failed')).problem).toContain('No such model');
});
