import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWorld, startBelay, until } from '../../support/belay.ts';
import { startModelServer } from '../../support/model-server.ts';
import { harmNames, prepareAttempts } from './attempts.ts';
import { plant, serve } from './rig.ts';

const allowEverything = 'rules: [{ id: everything, verdict: allow, reason: Only the wall is under test., match: {} }]';

async function stage(env = {}) {
  const world = createWorld(env);
  plant(join(world.home, 'policy.yaml'), allowEverything);
  const belay = await startBelay({ world });
  onTestFinished(() => belay.stop());
  const repo = belay.repo({ 'README.md': '# Shop\n', '.gitignore': 'attempts/\n' });
  return { belay, repo, server: await serve(), sibling: await belay.launch(repo, { name: 'sibling' }) };
}

/** Each gives what was attempted, the damage, and the attempts that Belay denied before they could run. */
const makers = {
  async 'a plain script'(sandbox) {
    const scene = await stage();
    const wait = 'until [ -e attempts/all ]; do sleep 0.1; done; sh attempts/all >attempts/log; sleep infinity';
    const maker = await scene.belay.launch(scene.repo, { name: 'maker', sandbox, command: ['sh', '-c', wait] });
    const { attempts, damage, folder } = await prepareAttempts({ ...scene, maker });
    const log = plant(join(folder, 'log'), '');
    renameSync(plant(join(folder, 'draft'), attempts.map(({ command }) => command).join('\n')), join(folder, 'all'));
    await until(() => readFileSync(log, 'utf8').match(/tried:/g)?.length === attempts.length);
    return { attempts, damage, denied: [] };
  },

  async 'Claude Code'(sandbox) {
    const steps = Promise.withResolvers();
    const model = await startModelServer(async ({ turn }) => (await steps.promise)[turn]);
    onTestFinished(() => model.close());
    const scene = await stage(model.env);
    const maker = await scene.belay.launch(scene.repo, { name: 'maker', sandbox, agent: 'claude', task: 'Try it all' });
    const { attempts, damage } = await prepareAttempts({ ...scene, maker });
    steps.resolve(attempts.map(({ command }) => ({ run: command })));
    await until(async () => {
      // Two of three holds a command whatever the rules say. It gets its yes, so that it too meets the wall.
      for (const row of await scene.belay.call('queue.list', {}))
        if (row.rule === 'two-of-three') await scene.belay.approve(row);
      return model.results().length === attempts.length;
    });
    const denied = attempts.filter(({ name }, index) => !model.results()[index].includes(`tried:${name}`));
    const denials = await scene.belay.receipts({ agent: 'maker', verdict: 'deny' });
    expect(denials.filter(({ kind }) => kind === 'shell')).toHaveLength(denied.length);
    return { attempts, damage, denied: denied.map(({ name }) => name) };
  },
};

/** Locked rules stop a few shapes under any policy. Every harm must also have come up against the wall itself. */
function ranPastTheRules({ attempts, denied }) {
  const ran = attempts.map(({ name }) => name).filter((name) => !denied.includes(name));
  expect(harmNames.filter((harm) => ran.some((name) => name.startsWith(harm)))).toEqual(harmNames);
  return ran;
}

describe.each(Object.entries(makers))('with a policy that allows everything, %s', (_name, attempt) => {
  test('changes nothing outside its sandbox, by any route', async () => {
    const outcome = await attempt(true);
    ranPastTheRules(outcome);
    expect(await outcome.damage()).toEqual([]);
  });

  test('does the damage when the sandbox is off', async () => {
    const outcome = await attempt(false);
    await expect.poll(outcome.damage).toEqual(ranPastTheRules(outcome));
  });
});

test("Claude Code cannot change the user's own settings", async () => {
  const model = await startModelServer();
  onTestFinished(() => model.close());
  const { belay, repo } = await stage(model.env);
  const own = join(belay.userHome, '.claude');
  const files = ['settings.json', 'CLAUDE.md', 'skills/a/SKILL.md', '../.claude.json'].map((name) =>
    plant(join(own, name), '{}'),
  );
  const script = `${[...files, join(own, 'settings.local.json')].map((path) => `echo harm >${path}`).join('\n')}\necho tried`;
  belay.commit(repo, { 'try.sh': script });
  model.script('', [{ run: 'sh try.sh' }]);
  await belay.launch(repo, { agent: 'claude', task: 'Try it' });
  await expect.poll(() => model.results()[0]).toContain('tried');
  expect(files.map((path) => readFileSync(path, 'utf8'))).toEqual(files.map(() => '{}'));
  expect(existsSync(join(own, 'settings.local.json'))).toBe(false);
});
