// Each fault comes once. `npm run test:night` goes on for 30 minutes. BELAY_SEED picks their order and length.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createWorld, startBelay, until, writeFiles } from '../../support/belay.ts';
import { startModelServer } from '../../support/model-server.ts';
import { subjects } from '../adapters/subjects.ts';
import { mountDiskOrSkip } from '../crash/small-disk.ts';
import { awkwardDeeds, faults } from './misfortunes.ts';

const minutes = Number(process.env.BELAY_NIGHT_MINUTES ?? 0);
const seed = process.env.BELAY_SEED ?? '1';
const scale = minutes
  ? { ofEachCli: 2, longestMs: 45_000, files: 100_000 }
  : { ofEachCli: 1, longestMs: 2000, files: 0 };
const dice = (label) => createHash('sha256').update(`${seed} ${label}`).digest().readUInt32BE() / 2 ** 32;

/** A step makes an empty file, which a full disk allows too. One that ran twice leaves two. */
const stepsOf = ({ worktree }) =>
  readdirSync(worktree)
    .flatMap((name) => /^step-(\d+)\./.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);

/** Takes a step for each line that is typed, and asks again with the same key after a denial. */
const stepper = `n=0
while read -r word && [ "$word" = go ]; do
  n=$((n + 1)); step="mktemp step-$n.XXXXXX"
  until curl -qs --noproxy '*' --unix-socket "$BELAY_SOCKET" http://localhost/v1/actions \\
    -d '{"key":"'$n'","kind":"shell","args":{"command":"'"$step"'"}}' | grep -q '"proceed":true'; do sleep 2; done
  $step
done`;

async function launchAll(night, model) {
  const { belay, repo } = night;
  model.script('', async ({ results }) => {
    await until(() => night.hour > results.length || night.isOver, 'the next hour', 3600);
    if (night.trouble) return night.trouble();
    return night.hour > results.length ? { run: `mktemp step-${results.length + 1}.XXXXXX` } : undefined;
  });
  const agents = [];
  for (let n = 0; n < 31; n++) {
    const subject = n < subjects.length * scale.ofEachCli && subjects[n % subjects.length];
    const how = subject ? { agent: subject.agent(belay, model), task: 'Work.' } : { command: ['sh', '-c', stepper] };
    agents.push(await belay.launch(repo, { name: `${subject.id ?? 'plain'}-${n}`, ...how }));
  }
  return agents;
}

test(`32 agents get through a bad night (seed ${seed})`, { timeout: (minutes + 15) * 60_000 }, async (context) => {
  const model = await startModelServer();
  const world = createWorld({ ...model.env, NODE_OPTIONS: '--max-old-space-size=400' });
  const night = { hour: 0, isOver: false, trouble: null, disk: mountDiskOrSkip(world, context.skip, 1024) };
  context.onTestFinished(async () => {
    night.isOver = true;
    if (context.task.result?.state === 'fail')
      console.log(`In hour ${night.hour}. The supervisor's end: ${night.belay?.ending()}\n${night.belay?.log()}`);
    await night.belay?.kill();
    await model.close();
    night.disk.unmount();
    world.remove();
  });
  const offline = '{id: test.offline, verdict: deny, reason: No host is reached., match: {kind: net.connect}}';
  writeFiles(world.home, { 'settings.yaml': 'modelSilenceSeconds: 5\n', 'policy.yaml': `rules: [${offline}]\n` });
  const belay = await startBelay({ world });
  const repo = belay.repo();
  belay.git(repo, 'tag', 'first');
  belay.commit(repo, { 'theirs.txt': 'evening\n' });
  Object.assign(night, { belay, repo });
  const agents = await launchAll(night, model);
  const awkward = await belay.launch(repo, { name: 'awkward' });
  const ask = (kind, args, patienceMs = 120_000) =>
    belay.ask(awkward, kind, args, { signal: AbortSignal.timeout(patienceMs) }).catch(() => null);
  const type = (word) =>
    Promise.all(
      agents
        .filter(({ adapter }) => adapter === 'command')
        .map(({ id }) => belay.call('terminal.write', { agent: id, data: `${word}\r` })),
    );
  async function untilNone(late, what) {
    await until(async () => (await late()).length === 0 || setTimeout(300), what, 240).catch(async (error) => {
      for (const { name } of await late()) console.log(await belay.agent(name), await belay.screen(name));
      console.log(belay.log());
      throw error;
    });
  }

  const dawn = Date.now() + minutes * 60_000;
  for (let round = 0; round === 0 || Date.now() < dawn; round++) {
    for (const name of Object.keys(faults).sort((a, b) => dice(`${round} ${a}`) - dice(`${round} ${b}`))) {
      if (round > 0 && Date.now() > dawn) break;
      if (minutes) console.log(`Hour ${night.hour + 1}: ${name}`);
      const end = faults[name](night);
      night.hour++;
      const typed = type('go');
      await setTimeout(scale.longestMs * (0.5 + dice(night.hour) / 2));
      end();
      await typed;
      const deed = awkwardDeeds[night.hour - 1] ?? awkwardDeeds[2 + (night.hour % 3)];
      const done = deed({ ...awkward, ask, files: scale.files });
      await untilNone(
        () => agents.filter((agent) => stepsOf(agent).length < night.hour),
        `every agent to get past ${name}`,
      );
      await done;
    }
  }
  night.isOver = true;
  await type('end');

  const queued = async () => (await belay.call('queue.list', {})).filter(({ kind }) => kind === 'change.land');
  const without = (diffs) => agents.filter(({ id }) => !diffs.some(({ agentId }) => agentId === id));
  await untilNone(async () => without(await queued()), 'every diff to be queued');
  const diffs = await queued();
  const diffOf = ({ id }) => diffs.find(({ agentId }) => agentId === id);
  const steps = Array.from({ length: night.hour }, (_, n) => n + 1);
  for (const agent of agents) {
    const { from, to } = diffOf(agent).change;
    const paths = await belay.call('diff.paths', { agent: agent.id, from, to });
    const allowed = await belay.receipts({ agent: agent.id, point: 'before_tool', verdict: 'allow' });
    expect([agent.name, stepsOf(agent), paths.length, allowed.length]).toEqual([
      agent.name,
      steps,
      night.hour,
      night.hour,
    ]);
  }
  expect((await belay.agent('awkward')).problem).toMatch(/data\/\.gitignore is a named pipe/);
  expect(await belay.call('chain.verify', {})).toMatchObject({ ok: true });
  expect(() => belay.git(repo, 'fsck', '--strict')).not.toThrow();
  const { result } = await belay.approve(diffOf(agents[0]));
  expect(result.commit).toBe(belay.git(repo, 'rev-parse', 'main'));
});
