import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { createWorld, startBelay, until, writeFiles } from '../../support/belay.ts';
import { startModelServer } from '../../support/model-server.ts';

/** Writing a file called `denied` is denied, and one called `held` waits for the checker. */
const policy = `
rules:
  - id: test.denied
    verdict: deny
    reason: That file is off limits.
    advice: Leave it alone.
    match: { effect: write, path: "**/denied" }
  - id: test.held
    verdict: escalate
    reason: That file needs a yes.
    match: { effect: write, path: "**/held" }
  - id: test.offline
    verdict: deny
    reason: These tests reach no host.
    match: { kind: net.connect }
`;

/** One real supervisor and one scripted model for a file of tests. Each test's agents are stopped after it. */
export function useRig({ userFiles = {}, env = {} } = {}) {
  let count = 0;
  let running = [];
  const rig = {
    belay: undefined,
    model: undefined,

    /** Launches an agent on a repository of its own, with a model that follows `script`. */
    async launch(subject, script, { files = {}, task: given, repo: shared, ...options } = {}) {
      const { belay, model } = rig;
      const name = `${subject.id}-${++count}`;
      const task = `Job number ${count}.`;
      const repo = shared ?? belay.repo({ 'README.md': '# Shop\n', ...files }, name);
      model.script(task, script);
      const launch = { name, agent: subject.agent(belay, model), task: given?.(task) ?? task, ...options };
      const agent = await belay.launch(repo, launch);
      running.push(name);
      const turns = async () => (await belay.receipts({ agent: name })).filter(({ kind }) => kind === 'turn.end');
      return {
        ...agent,
        has: (path) => existsSync(join(agent.worktree, path)),
        last: () => model.last(task),
        requests: () => model.requests.filter((request) => request.task === task),
        results: () => model.results(task),
        state: async () => (await belay.agent(name)).state,
        receipts: async (kind) => (await belay.receipts({ agent: name })).filter((each) => each.kind === kind),
        type: (data) => belay.call('terminal.write', { agent: name, data }),
        /** Waits until it has ended that many turns. */
        turnsEnded: (least = 1) => until(async () => (await turns()).length >= least, `${name} to end a turn`, 60),
      };
    },
  };

  beforeAll(async () => {
    rig.model = await startModelServer();
    const world = createWorld({ ...rig.model.env, ...env });
    writeFiles(world.userHome, userFiles);
    writeFiles(world.home, { 'policy.yaml': policy });
    rig.belay = await startBelay({ world });
  });
  afterEach(async ({ task }) => {
    for (const agent of running) {
      if (task.result?.state === 'fail')
        console.log((await rig.belay.screen(agent)).replace(/\s*\n/g, '\n'), rig.belay.log());
      await rig.belay.call('agents.stop', { agent });
    }
    running = [];
  });
  afterAll(async () => {
    await rig.belay?.stop();
    await rig.model?.close();
  });
  return rig;
}
