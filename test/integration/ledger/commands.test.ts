import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { electron, root, startBelay, writeFiles } from '../../support/belay.ts';
import { filesHolding, parseLines, rebuilt, saved, tamper, tempFolder } from './folder.ts';

async function withAgent() {
  const belay = await startBelay();
  onTestFinished(belay.stop);
  const maker = await belay.launch(belay.repo(), { name: 'fix' });
  const shell = (command) => belay.ask(maker, 'shell', { command });
  async function land(file) {
    writeFiles(maker.worktree, { [file]: 'text\n' });
    await belay.approve(await belay.call('agents.propose', { agent: 'fix' }));
  }
  return { belay, shell, land };
}

test('with no supervisor, the commands list, export and verify, for the owner and for a third party', async () => {
  const { belay, shell, land } = await withAgent();
  await shell('echo MARKER7731');
  await land('MARKER7731.txt');
  await belay.kill('SIGTERM');

  const listed = await belay.cli(['evidence', '--agent', 'FIX', '--verdict', 'allow', '--search', 'echo', '--json']);
  expect(parseLines(listed.stdout)).toMatchObject([
    { agentName: 'fix', details: { summary: expect.stringContaining('MARKER') } },
  ]);
  expect(await belay.cli(['evidence', '--agent', 'nobody'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nobody'),
  });

  const seal = join(belay.dir, 'seal.json');
  const { stdout } = await belay.cli(['export', '--seal', seal]);
  const receipts = parseLines(stdout);
  expect(stdout).not.toContain('MARKER');
  const whole = { ok: true, count: receipts.length, head: receipts.at(-1).hash, firstBad: null, unsealed: 0 };
  expect(JSON.parse((await belay.cli(['verify', '--json'])).stdout)).toMatchObject({ ...whole, commits: 1 });

  const key = saved((await belay.cli(['public-key'])).stdout);
  const stranger = await belay.cli(['verify', saved(stdout), '--seal', seal, '--key', key, '--json'], {
    env: { BELAY_HOME: tempFolder() },
  });
  expect(JSON.parse(stranger.stdout)).toMatchObject(whole);
  const edited = await belay.cli(['verify', saved(receipts.with(1, { ...receipts[1], reason: 'other' }))]);
  expect(edited).toMatchObject({ code: 1, stderr: expect.stringContaining('First bad seq: 2.') });
  expect((await belay.cli(['verify', '--key', key])).code).toBe(2);
});

test('a broken chain denies actions until it is set aside, and then work goes on', async () => {
  const { belay, shell, land } = await withAgent();
  await shell('ls');
  await land('before.txt');
  tamper(belay.home, (all) => rebuilt(all.with(0, { ...all[0], reason: 'other' })));
  expect(await shell('ls')).toMatchObject({ verdict: 'deny', reason: expect.stringContaining('broken') });

  const { path } = JSON.parse((await belay.cli(['set-aside', '--json'])).stdout);
  expect((await belay.cli(['evidence'], { env: { BELAY_HOME: path } })).stdout).toContain('other');
  expect(await shell('ls')).toMatchObject({ proceed: true });
  await land('after.txt');
  await belay.restart();
  expect(await belay.call('chain.verify', {})).toMatchObject({ ok: true, commits: 1 });
  expect(await belay.call('evidence.summary', { since: '2000-01-01T00:00:00Z' })).toMatchObject([
    { name: 'fix', landed: 1 },
  ]);
});

test('--follow prints receipts as they come, and a purge leaves no trace of a command', async () => {
  const { belay, shell } = await withAgent();
  const env = { ...belay.env, ELECTRON_RUN_AS_NODE: '1' };
  const follower = spawn(electron, [join(root, 'out/main/cli.js'), 'evidence', '--follow'], { env });
  onTestFinished(() => void follower.kill());
  let printed = '';
  follower.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await shell('echo first');
  await expect.poll(() => printed).toContain('echo first');
  await shell('echo qzjxmarker \x1b[2J');
  await expect.poll(() => printed).toContain('echo qzjxmarker');
  expect(printed).not.toContain('\x1b');
  expect((await belay.cli(['purge', '--before', '2999-01-01'])).code).toBe(0);
  expect(filesHolding(belay.home, 'qzjxmarker')).toEqual([]);
});
