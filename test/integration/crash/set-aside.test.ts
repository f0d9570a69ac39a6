import { expect, test } from 'vitest';
import { sharedBelay } from '../../support/shared-belay.ts';
import { tamper } from '../ledger/folder.ts';

const belay = sharedBelay();

test('a break outlasts a kill and stops every yes; once set aside, what waited goes on', async () => {
  const maker = await belay.maker();
  const shell = { command: 'echo once' };
  await maker.ask('shell', shell, { key: 'k' });
  const diff = await maker.propose({ 'a.txt': 'new\n' });
  const note = maker.ask('memory.write', { text: 'Tests need a database.', sources: [] });
  await belay.approve(await maker.held('memory.write'));
  await note;
  await belay.kill('SIGTERM');
  tamper(belay.home, (all) => all.with(1, { ...all[1], reason: 'other' }));

  for (let starts = 0; starts < 2; starts++) {
    await belay.restart();
    await expect.poll(async () => (await belay.call('status', {})).halted).toContain('broken');
    await expect(belay.approve(diff)).rejects.toThrow('broken');
  }
  const { path } = await belay.call('chain.setAside', {});
  await belay.restart();

  expect((await belay.call('status', {})).halted).toBe(null);
  expect((await belay.receipts())[0]).toMatchObject({ seq: 1, reason: 'chain.set-aside', kind: 'first-bad:2' });
  expect(await belay.cli(['verify'], { env: { BELAY_HOME: path } })).toMatchObject({ code: 1 });
  await belay.call('agents.resume', { agent: maker.name });
  expect((await maker.ask('shell', shell, { key: 'k' })).proceed).toBe(false);
  await belay.approve(diff);
  expect(belay.git(maker.repo, 'show', 'main:a.txt')).toBe('new');
  expect(await belay.call('chain.verify', {})).toMatchObject({ ok: true, commits: 1 });
  // Only the broken chain vouched for the note.
  expect(await belay.call('memory.list', {})).toMatchObject([{ state: 'withheld' }]);
});
