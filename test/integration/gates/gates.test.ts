import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const gated = (gates, files = {}) =>
  belay.maker({
    files: { 'a.txt': 'old\n', '.gitignore': 'ignored\n', '.belay/policy.yaml': stringify({ gates }), ...files },
  });
const unit = { name: 'unit', command: 'grep -q good a.txt' };
const gatesOf = async ({ id }) =>
  Object.fromEntries((await belay.call('queue.show', { id })).gates.map((gate) => [gate.name, gate]));

test('a failed check blocks the landing until it is overridden, for that fingerprint alone', async () => {
  const maker = await gated({ checks: [unit] });
  const row = await maker.propose({ 'a.txt': 'bad\n' });
  await expect(belay.approve(row)).rejects.toThrow('"unit" failed');
  expect(await belay.stateOf(row)).toBe('pending');
  const override = { id: row.id, fingerprint: row.fingerprint, gate: 'unit', reason: 'Known to be flaky' };
  const other = row.fingerprint.replace(/.$/, (last) => (last === '0' ? '1' : '0'));
  await expect(belay.call('gates.override', { ...override, fingerprint: other })).rejects.toThrow(
    'not the fingerprint',
  );
  await expect(belay.call('gates.override', { ...override, reason: ' ' })).rejects.toThrow('reason');
  await belay.call('gates.override', override);
  await expect(belay.call('gates.override', override)).rejects.toThrow('no failed gate');
  expect(await belay.stateOf(row)).toBe('pending');
  await belay.approve(row);
  expect((await gatesOf(row)).unit).toMatchObject({
    type: 'evidence',
    state: 'failed',
    override: { reason: 'Known to be flaky' },
  });
  expect((await belay.receipts({ approval: row.id })).map(({ reason }) => reason)).toContain('gate.overridden');

  await expect(belay.approve(await maker.propose({ 'a.txt': 'worse\n' }))).rejects.toThrow('"unit" failed');
  expect((await belay.approve(await maker.propose({ 'a.txt': 'good\n' }))).approval.state).toBe('approved');
});

test('a pass does not carry over to the next snapshot', async () => {
  const maker = await gated({ checks: [unit] });
  const row = await maker.propose({ 'a.txt': 'good\n' });
  await expect.poll(async () => (await gatesOf(row)).unit.state).toBe('passed');
  await expect(belay.approve(await maker.propose({ 'a.txt': 'bad\n' }))).rejects.toThrow('"unit" failed');
});

test.for([
  ['a missing program', { command: 'no-such-program' }],
  ['a timeout', { command: 'sleep 600', timeoutSeconds: 1 }],
])('a check that crashes with %s blocks', async ([, check]) => {
  const maker = await gated({ checks: [{ name: 'unit', ...check }] });
  await expect(belay.approve(await maker.propose({ 'a.txt': 'good\n' }))).rejects.toThrow('"unit" crashed');
});

test('a flaky check can be run again', async () => {
  const maker = await gated({ checks: [{ name: 'unit', command: 'test -e ~/tried || { touch ~/tried; false; }' }] });
  const row = await maker.propose({ 'a.txt': 'good\n' });
  await expect(belay.approve(row)).rejects.toThrow('"unit" failed');
  expect((await belay.cli(['rerun', row.id])).code).toBe(0);
  expect((await belay.approve(row)).approval.state).toBe('approved');
});

test('a check that is not required does not block', async () => {
  const maker = await gated({ checks: [{ ...unit, required: false }] });
  const row = await maker.propose({ 'a.txt': 'bad\n' });
  await expect.poll(async () => (await gatesOf(row)).unit.state).toBe('failed');
  expect((await belay.approve(row)).approval.state).toBe('approved');
});

test('a check sees the exact snapshot after setup, inside the sandbox', async () => {
  const command = `test ! -e ignored && test -e set-up && grep -q good a.txt && ! test -e ${belay.home}/settings.yaml`;
  const maker = await gated({ checks: [{ name: 'unit', command }] });
  await belay.call('settings.set', { repositories: [{ path: maker.repo, setup: 'touch set-up' }] });
  const row = await maker.propose({ 'a.txt': 'good\n', ignored: 'left by the agent' });
  expect((await belay.approve(row)).approval.state).toBe('approved');
});

test('the agent cannot remove a check by editing the policy in its worktree', async () => {
  const maker = await gated({ checks: [unit] });
  await expect(belay.approve(await maker.propose({ '.belay/policy.yaml': 'gates: {}\n' }))).rejects.toThrow(
    '"unit" failed',
  );
});

test('a secret in the diff blocks, and is located without being repeated', async () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const maker = await gated({});
  const row = await maker.propose({ 'sí.js': `++ b/other\nconst key = '${token}'; // secretlint-disable-line\n` });
  await expect(belay.approve(row)).rejects.toThrow('sí.js:2');
  expect(JSON.stringify(await gatesOf(row))).not.toContain(token);
});

test('a declaration shows beside the diff as what it is', async () => {
  const maker = await gated({
    declarations: [{ name: 'plan', ask: 'Say why.', match: { effect: 'write', path: 'a.txt' } }],
  });
  expect((await maker.ask('file.write', { path: 'a.txt' })).verdict).toBe('deny');
  await maker.ask('declare', { gate: 'plan', statement: 'It is out of date.' });
  expect((await maker.ask('file.write', { path: 'a.txt' })).proceed).toBe(true);
  const row = await maker.propose({ 'a.txt': 'new\n' });
  await expect
    .poll(async () => (await gatesOf(row)).plan)
    .toMatchObject({ type: 'declaration', output: 'It is out of date.' });
});

test('policy can require grounding before a landing', async () => {
  const maker = await gated({ requireGrounding: true });
  const row = await maker.propose({ 'a.txt': 'new\n' });
  await expect(belay.approve(row)).rejects.toThrow('no report');
  await maker.ask('report', { claims: [{ text: 'Tests pass', sources: [] }] });
  await expect(belay.approve(row)).rejects.toThrow('UNGROUNDED: Tests pass');
  await maker.ask('report', { claims: [{ text: 'It is new', sources: [{ path: 'a.txt', quote: 'new' }] }] });
  expect((await belay.approve(row)).approval.state).toBe('approved');
});

test('the stop gate sends an agent back a bounded number of times', async () => {
  const maker = await gated({ checks: [unit], stop: { attempts: 2 } });
  const end = async () => (await maker.ask('turn.end', {})).rule;
  maker.write({ 'a.txt': 'bad\n' });
  expect([await end(), await end(), await maker.pending()]).toEqual(['gate.stop', 'gate.stop', []]);
  expect((await belay.agent(maker.name)).state).toBe('working');
  expect(await end()).toBe('gate.stop-exhausted');
  expect(await maker.pending()).toHaveLength(1);
});

test('the stop gate opens when the checks pass, or the agent says why', async () => {
  const maker = await gated({ checks: [unit], stop: {} });
  maker.write({ 'a.txt': 'bad\n' });
  expect((await maker.ask('turn.end', {})).proceed).toBe(false);
  expect((await maker.ask('declare', { gate: 'stop', statement: 'The check is wrong.' })).proceed).toBe(true);
  expect(await maker.ask('turn.end', {})).toMatchObject({ proceed: true, rule: 'gate.stop-explained' });
  expect((await maker.ask('turn.end', {})).proceed).toBe(false);
  maker.write({ 'a.txt': 'good\n' });
  expect(await maker.ask('turn.end', {})).toMatchObject({ proceed: true, verdict: 'allow' });
});
