import { readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const problemOf = async ({ id }) => (await belay.agent(id)).problem;

test('a deleted worktree is named, lands nothing, and comes back with its last snapshot', async () => {
  const maker = await belay.maker();
  const agent = maker.name;
  const diff = await maker.propose({ 'new.txt': 'work\n' });
  rmSync(maker.worktree, { recursive: true });

  await expect(belay.approve(diff)).rejects.toThrow(/was deleted|void/);
  await expect(maker.propose()).rejects.toThrow('was deleted');
  await expect.poll(() => problemOf(maker)).toContain('was deleted');
  await belay.restart();
  await expect(belay.call('agents.resume', { agent })).rejects.toThrow('was deleted');
  expect(belay.git(maker.repo, 'rev-list', '--count', 'main')).toBe('1');

  await belay.call('agents.archive', { agent });
  await belay.call('agents.restore', { agent });
  await expect.poll(() => problemOf(maker)).toBe(null);
  await belay.call('agents.resume', { agent });
  await belay.approve(await maker.propose());
  expect(readFileSync(join(maker.repo, 'new.txt'), 'utf8')).toBe('work\n');
});

test.for([
  ['put back', (moved, path) => renameSync(moved, path)],
  ['linked', (moved, path) => symlinkSync(moved, path)],
])('a moved repository is named, and the same diff lands once it is %s', async ([, mend]) => {
  const [maker, other] = await Promise.all([belay.maker(), belay.maker()]);
  const agent = maker.name;
  const diff = await maker.propose({ 'new.txt': 'work\n' });
  const moved = `${maker.repo}-moved`;
  renameSync(maker.repo, moved);

  await belay.call('gates.rerun', { id: diff.id });
  await expect(belay.approve(diff)).rejects.toThrow('was moved');
  await belay.restart();
  await expect.poll(() => problemOf(maker)).toContain('was moved');
  await expect(belay.approve(diff)).rejects.toThrow('was moved');
  await expect(belay.call('agents.resume', { agent })).rejects.toThrow('was moved');
  await expect(belay.call('agents.archive', { agent })).rejects.toThrow('was moved');
  await belay.approve(await other.propose({ 'new.txt': 'other\n' }));
  expect(await belay.call('chain.verify', {})).toMatchObject({ ok: true });

  mend(moved, maker.repo);
  await belay.call('agents.resume', { agent });
  await belay.approve(diff);
  expect(readFileSync(join(maker.repo, 'new.txt'), 'utf8')).toBe('work\n');
});
