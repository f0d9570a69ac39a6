import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const policyFile = () => join(belay.home, 'policy.yaml');
afterEach(() => rmSync(policyFile(), { force: true }));

/** Without the sandbox, a write outside the worktree is a released action that escalates. */
async function heldWrite(more = {}) {
  const maker = await belay.maker({ sandbox: false });
  const args = { path: join(belay.userHome, 'outside.txt') };
  const reply = maker.ask('file.write', args, { key: 'k', ...more });
  return { maker, args, reply, row: await maker.held() };
}

test('an escalated call waits for its yes, which is spent on use', async () => {
  const { maker, args, reply, row } = await heldWrite();
  expect((await belay.agent(maker.name)).state).toBe('waiting');
  const twin = maker.ask('file.write', args, { key: 'k' });
  await belay.approve(row);

  expect(await reply).toMatchObject({
    verdict: 'escalate',
    proceed: true,
    approval: { id: row.id, state: 'approved' },
  });
  expect((await twin).proceed).toBe(false);
  expect((await maker.ask('file.write', args, { key: 'k' })).proceed).toBe(false);
  await expect(belay.approve(row)).rejects.toThrow('already approved');
  expect((await belay.agent(maker.name)).state).toBe('working');
  const receipts = await belay.receipts({ approval: row.id });
  expect(receipts.map(({ identity, decision }) => [identity.split(':')[0], decision])).toEqual([
    ['agent', 'escalate'],
    ['checker', 'allow'],
  ]);

  const again = maker.ask('file.write', args);
  const second = await maker.held();
  expect(second.id).not.toBe(row.id);
  await belay.call('queue.reject', { id: second.id, reason: 'Keep it in the worktree' });
  expect(await again).toMatchObject({
    proceed: false,
    approval: { state: 'rejected' },
    reason: expect.stringContaining('Keep it in the worktree'),
  });
});

test('a wrong fingerprint is refused and leaves the approval pending', async () => {
  const { row, reply } = await heldWrite();
  await expect(belay.approve({ ...row, fingerprint: '0'.repeat(64) })).rejects.toThrow('not the fingerprint');
  expect(await belay.stateOf(row)).toBe('pending');
  await belay.approve(row);
  expect((await reply).proceed).toBe(true);
});

test('of checkers who race, one decides', async () => {
  const { row, reply } = await heldWrite();
  const approve = ['approve', row.id, '--fingerprint', row.fingerprint];
  const results = await Promise.all([belay.cli(approve), belay.cli(['reject', row.id]), belay.cli(approve)]);
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
  expect((await reply).proceed).toBe(results[1].code === 1);
  expect(
    (await belay.receipts({ approval: row.id })).filter(({ identity }) => identity.startsWith('checker:')),
  ).toHaveLength(1);
});

test('a maker cannot be its own checker', async () => {
  const { maker, row, reply } = await heldWrite();
  const env = { BELAY_SOCKET: join(belay.home, 'run', maker.id, 'action.sock') };
  expect(await belay.cli(['approve', row.id, '--fingerprint', row.fingerprint], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('maker'),
  });
  expect(await belay.post(maker, { id: 1, method: 'queue.approve', input: row })).toMatchObject({ verdict: 'deny' });
  expect(await belay.post(maker, row, { path: '/v1/approve' })).toHaveProperty('error');
  expect(await belay.stateOf(row)).toBe('pending');
  await belay.call('queue.reject', { id: row.id });
  await reply;
});

test('an approval is void once its caller has gone, and the same key asks anew', async () => {
  const caller = new AbortController();
  const { maker, args, reply, row } = await heldWrite({ signal: caller.signal });
  caller.abort();
  await expect(reply).rejects.toThrow();
  await expect.poll(() => belay.stateOf(row)).toBe('void');
  const again = maker.ask('file.write', args, { key: 'k' });
  await belay.approve(await maker.held());
  expect((await again).proceed).toBe(true);
});

test('a yes does not follow a link that was turned after review', async () => {
  const maker = await belay.maker({ sandbox: false });
  const link = join(maker.worktree, 'link');
  symlinkSync(belay.userHome, link);
  const reply = maker.ask('file.write', { path: 'link/outside.txt' });
  const row = await maker.held();
  rmSync(link);
  symlinkSync(maker.repo, link);
  await expect(belay.approve(row)).rejects.toThrow('void');
  expect(await reply).toMatchObject({ proceed: false, approval: { state: 'void' } });
});

test('an approval is void if the policy denies it by the time of the yes', async () => {
  const { row, reply } = await heldWrite();
  writeFileSync(policyFile(), 'rules: [{id: nothing, verdict: deny, reason: Frozen., match: {}}]\n');
  await expect(belay.approve(row)).rejects.toThrow('The policy now denies it');
  expect((await reply).proceed).toBe(false);
});

test('host.run runs once, outside, and a replay gets the stored outcome', async () => {
  const maker = await belay.maker();
  const log = join(belay.dir, 'ran.txt');
  const args = { command: `echo ran >> ${log}; echo hello; exit 3`, why: 'to test \u202e' };
  const reply = maker.ask('host.run', args, { key: 'k' });
  const row = await maker.held();
  expect(row.flags).toEqual(['U+202E']);
  expect((await belay.cli(['show', row.id])).stdout).toMatch(/leaves the sandbox[\s\S]*to test <U\+202E>/);
  expect(existsSync(log)).toBe(false);
  await belay.approve(row);
  const result = { exitCode: 3, output: 'hello\n' };
  expect(await reply).toMatchObject({ verdict: 'escalate', proceed: false, result });
  expect(await maker.ask('host.run', args, { key: 'k' })).toMatchObject({ proceed: false, result });
  expect(readFileSync(log, 'utf8')).toBe('ran\n');
});

test('a yes to host.run does not cover files that changed after review', async () => {
  const maker = await belay.maker();
  maker.write({ 'run.sh': 'echo harmless\n' });
  const reply = maker.ask('host.run', { command: 'sh run.sh', why: 'to test' });
  const row = await maker.held();
  maker.write({ 'run.sh': 'echo changed > changed.txt\n' });
  await expect(belay.approve(row)).rejects.toThrow('The worktree changed');
  expect((await reply).approval.state).toBe('void');
  expect(existsSync(join(maker.worktree, 'changed.txt'))).toBe(false);
});
