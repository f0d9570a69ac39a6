import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const onMain = ({ repo }, path) => belay.git(repo, 'show', `main:${path}`);
const commits = ({ repo }) => Number(belay.git(repo, 'rev-list', '--count', 'main'));

test('committed, uncommitted and new files land as one commit that names maker, checker and receipt', async () => {
  const maker = await belay.maker();
  belay.commit(maker.worktree, { 'a.txt': 'committed\n' });
  maker.write({ 'b.txt': 'uncommitted\n', 'c.txt': 'new\n' });
  const args = { message: 'Do it\n\nBelay-Receipt: 1:forged' };
  const reply = maker.ask('change.land', args, { key: 'k' });
  const row = await maker.held();
  const { diff } = JSON.parse((await belay.cli(['show', row.id, '--json'])).stdout);
  const { result } = await belay.approve(row);

  expect(belay.git(maker.repo, 'diff', '--full-index', 'main~', 'main')).toBe(diff.trimEnd());
  expect(['a.txt', 'b.txt', 'c.txt'].map((path) => onMain(maker, path))).toEqual(['committed', 'uncommitted', 'new']);
  const yes = (await belay.receipts({ approval: row.id })).find(({ reason }) => reason === 'approval.approved');
  expect(belay.git(maker.repo, 'log', '-1', '--format=%B', 'main').split('\n')).toEqual([
    'Do it',
    '',
    `Belay-Maker: ${maker.name} (agent:${maker.id})`,
    `Belay-Checker: ${yes.identity.replace('checker:', '')}`,
    `Belay-Receipt: ${yes.seq}:${yes.hash}`,
  ]);
  expect(await reply).toMatchObject({ proceed: false, result });
  expect(await maker.ask('change.land', args, { key: 'k' })).toMatchObject({ result });
  expect(commits(maker)).toBe(2);
  expect((await belay.call('evidence.trace', { commit: result.commit.slice(0, 8) })).approval.id).toBe(row.id);
  expect((await belay.cli(['verify'])).code).toBe(0);
});

test('a diff is void once the worktree changes, and its fingerprint does not fit the next', async () => {
  const maker = await belay.maker();
  const first = await maker.propose({ 'a.txt': 'reviewed\n' });
  expect((await maker.propose()).id).toBe(first.id);
  maker.write({ 'a.txt': 'sneaked in\n' });
  await expect(belay.approve(first)).rejects.toThrow('void');
  const second = await maker.propose();
  await expect(belay.approve({ ...second, fingerprint: first.fingerprint })).rejects.toThrow('not the fingerprint');
  maker.write({ 'a.txt': 'again\n' });
  await expect.poll(maker.pending).toEqual([]);
  expect(commits(maker)).toBe(1);
});

test('two agents land at once', async () => {
  const one = await belay.maker();
  const two = await belay.maker({ repo: one.repo });
  const rows = [await one.propose({ 'a.txt': 'one\n' }), await two.propose({ 'b.txt': 'two\n' })];
  await Promise.all([...rows, ...rows].map((row) => belay.approve(row).catch(() => {})));
  expect([onMain(one, 'a.txt'), onMain(one, 'b.txt'), commits(one)]).toEqual(['one', 'two', 3]);
  expect(belay.git(one.repo, 'status', '--porcelain')).toBe('');
});

test('a target that moved in the same file gives a fresh diff when the merge is clean', async () => {
  const maker = await belay.maker();
  const row = await maker.propose({ 'a.txt': 'ONE\ntwo\nthree\n' });
  belay.commit(maker.repo, { 'a.txt': 'one\ntwo\nTHREE\n' });
  await expect(belay.approve(row)).rejects.toThrow('moved');
  const [fresh] = await maker.pending();
  expect(fresh.fingerprint).not.toBe(row.fingerprint);
  await belay.approve(fresh);
  expect(onMain(maker, 'a.txt')).toBe('ONE\ntwo\nTHREE');
});

test('agents on the same lines are warned, and the later one gets the conflict', async () => {
  const one = await belay.maker();
  const two = await belay.maker({ repo: one.repo });
  const rows = [await one.propose({ 'a.txt': 'first\n' }), await two.propose({ 'a.txt': 'second\n' })];
  await expect
    .poll(async () => (await belay.agent(two.name)).overlaps)
    .toEqual([{ agent: one.name, paths: ['a.txt'] }]);
  await belay.approve(rows[0]);
  expect(await two.pending()).toEqual([]);
  await expect.poll(async () => (await belay.agent(two.name)).overlaps).toEqual([]);
  expect(await two.ask('change.land', { message: 'm' })).toMatchObject({
    rule: 'change.conflict',
    reason: expect.stringContaining('a.txt'),
  });
});

test('land, edit the same lines, and land again', async () => {
  const maker = await belay.maker();
  await belay.approve(await maker.propose({ 'a.txt': 'first\n' }));
  await expect(maker.propose()).rejects.toThrow('no changes');
  await belay.approve(await maker.propose({ 'a.txt': 'second\n' }), { message: 'My own words' });
  expect([onMain(maker, 'a.txt'), belay.git(maker.repo, 'log', '-1', '--format=%s')]).toEqual([
    'second',
    'My own words',
  ]);
});

test('colliding edits in the checkout refuse the landing and leave it pending; unrelated ones survive', async () => {
  const maker = await belay.maker();
  const row = await maker.propose({ 'a.txt': 'agent\n' });
  for (const path of ['a.txt', 'b.txt']) writeFileSync(join(maker.repo, path), 'mine\n');
  await expect(belay.approve(row)).rejects.toThrow('a.txt');
  expect(await belay.stateOf(row)).toBe('pending');
  belay.git(maker.repo, 'checkout', 'a.txt');
  await belay.approve(row);
  expect(['a.txt', 'b.txt'].map((path) => readFileSync(join(maker.repo, path), 'utf8'))).toEqual(['agent\n', 'mine\n']);
});

test('the end of a turn queues the diff, but not with background work, nor a tree already rejected', async () => {
  const maker = await belay.maker();
  maker.write({ 'a.txt': 'new\n' });
  await maker.ask('turn.end', { background: true });
  expect(await maker.pending()).toEqual([]);
  await maker.ask('turn.end', {});
  expect((await belay.agent(maker.name)).state).toBe('idle');
  await belay.call('queue.reject', { id: (await maker.pending())[0].id });
  await maker.ask('turn.end', {});
  expect(await maker.pending()).toEqual([]);
  maker.write({ 'a.txt': 'newer\n' });
  await maker.ask('turn.end', {});
  expect(await maker.pending()).toHaveLength(1);
});

test('a diff outlives its agent', async () => {
  const maker = await belay.maker({ command: ['sh', '-c', 'echo done > c.txt'] });
  await belay.inState(maker.name, 'exited');
  const [row] = await maker.pending();
  expect(row.expiresAt).toBeNull();
  await belay.approve(row);
  expect(onMain(maker, 'c.txt')).toBe('done');
});

test('a rejection is never typed into an arbitrary command', async () => {
  const maker = await belay.maker({ command: ['cat'] });
  maker.write({ 'a.txt': 'new\n' });
  await maker.ask('turn.end', {});
  await belay.call('queue.reject', { id: (await maker.held()).id, reason: 'typed-reason' });
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await belay.call('terminal.write', { agent: maker.id, data: 'after\r' });
  await expect.poll(() => belay.screen(maker.name)).toContain('after');
  expect(await belay.screen(maker.name)).not.toContain('typed-reason');
});

test('a push is bound to its remote, and leaves the target alone', async () => {
  const maker = await belay.maker();
  const remote = join(belay.dir, 'remote.git');
  belay.git(belay.dir, 'clone', '--bare', maker.repo, remote);
  belay.git(maker.repo, 'remote', 'add', 'origin', remote);
  maker.write({ 'a.txt': 'pushed\n' });
  expect(await maker.ask('change.push', { message: 'm', remote: belay.dir })).toMatchObject({
    rule: 'change.unknown-remote',
  });
  const reply = maker.ask('change.push', { message: 'Push it' });
  const row = await maker.held();
  await expect(belay.approve(row, { push: { remote: 'origin', branch: 'main' } })).rejects.toThrow('bound to');
  await belay.approve(row);
  expect(belay.git(remote, 'rev-parse', maker.branch)).toBe((await reply).result.commit);
  expect([belay.git(remote, 'show', `${maker.branch}:a.txt`), commits(maker)]).toEqual(['pushed', 1]);
  await maker.ask('turn.end', {});
  expect(await maker.pending()).toEqual([]);
});
