import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until, writeFiles } from '../../support/belay.ts';
import { useRig } from '../adapters/rig.ts';
import { subjects } from '../adapters/subjects.ts';
import { filesHolding } from '../ledger/folder.ts';
import { running } from './processes.ts';

const rig = useRig();

test.for(['SIGKILL', 'SIGTERM'])(
  'after %s no agent process is left, and agents, screens and diffs are in place',
  async (signal) => {
    const { belay } = rig;
    const repo = belay.repo(undefined, signal);
    const nap = `sleep ${randomInt(1e8, 1e9)}`;
    const script = `echo "run $(ls | wc -l)"; (setsid ${nap} &); trap "" HUP TERM; ${nap}`;
    const command = ['sh', '-c', script];
    const makers = await Promise.all(
      [true, false].map((sandbox) => belay.launch(repo, { name: `${signal}-${sandbox}`, sandbox, command })),
    );
    await until(() => running(nap).filter(({ args }) => args === nap).length === 4);
    const diffs = [];
    for (const { name, worktree } of makers) {
      writeFiles(worktree, { [name]: 'work\n' });
      diffs.push(await belay.call('agents.propose', { agent: name }));
      const screen = join(worktree, '../../screen');
      if (signal === 'SIGKILL') await until(() => existsSync(screen) && readFileSync(screen).includes('run 1'));
    }

    await belay.kill(signal);
    await expect.poll(() => running(nap)).toEqual([]);
    await belay.start();

    expect(await belay.call('queue.list', {})).toEqual(diffs);
    for (const [index, { id, name, worktree, branch }] of makers.entries()) {
      expect(await belay.agent(name)).toMatchObject({ id, worktree, branch, state: 'interrupted' });
      expect(await belay.call('terminal.attach', { agent: name })).toMatchObject({ alive: false });
      expect(await belay.screen(name)).toContain('run 1');
      await belay.approve(diffs[index]);
      expect(readFileSync(join(repo, name), 'utf8')).toBe('work\n');
    }
    const [{ name }] = makers;
    expect(await belay.cli(['resume', name])).toMatchObject({ code: 0 });
    await expect.poll(() => belay.screen(name)).toMatch(/run 1.*run 2/s);
    await belay.call('agents.stop', { agent: name });
  },
);

test.for(subjects)(
  '$id resumes its own conversation after a kill, and what waited needs a new yes',
  async (subject) => {
    const { belay } = rig;
    const held = { run: 'echo once >> held' };
    let resumed = false;
    const agent = await rig.launch(subject, ({ turn }) => {
      if (turn === 0) return { run: 'echo before-the-$((6 * 7))' };
      return agent.has('held') || (turn > 1 && !resumed) ? undefined : held;
    });
    const old = await belay.held(agent.name, 'shell');
    // A CLI writes its transcript a moment after each step.
    await until(() => filesHolding(join(agent.worktree, '../..'), 'before-the-42').some((name) => name !== 'screen'));
    await belay.restart();
    await expect(belay.approve(old)).rejects.toThrow('already void');

    resumed = true;
    await belay.call('agents.resume', { agent: agent.name });
    const again = await belay.held(agent.name, 'shell');
    expect(agent.last().raw).toContain('before-the-42');
    expect(agent.has('held')).toBe(false);
    await belay.approve(again);
    await belay.held(agent.name, 'change.land');
    expect(readFileSync(join(agent.worktree, 'held'), 'utf8')).toBe('once\n');
  },
);

test('an agent that was told "queued" hears that the crash voided its request', async () => {
  const { belay } = rig;
  const agent = await rig.launch(subjects.at(-1), []);
  await belay.inState(agent.name, 'idle');
  const request = { key: 'k', kind: 'host.run', args: { command: 'echo outside', why: 'To test' } };
  const socket = join(belay.home, 'run', agent.id, 'action.sock');
  const curl = ['-qsS', '--noproxy', '*', '--unix-socket', socket, '-H', 'prefer: respond-async'];
  execFileSync('curl', [...curl, '-d', JSON.stringify(request), 'http://localhost/v1/actions']);
  await belay.held(agent.name, 'host.run');
  await belay.restart();
  await belay.call('agents.resume', { agent: agent.name });
  await expect.poll(() => agent.last().raw).toMatch(/echo outside.* is void.*Ask again/);
});
