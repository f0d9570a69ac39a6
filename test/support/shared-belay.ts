import { afterAll, afterEach, beforeAll } from 'vitest';
import { startBelay, writeFiles } from './belay.ts';

/** One supervisor for a test file. Each test makes its own repository and agents, which end with it. */
export function sharedBelay(options = {}) {
  let count = 0;
  const belay = {
    /** A waiting command on a repository of its own, or on the one given. */
    async maker({
      files = { 'a.txt': 'one\ntwo\nthree\n', 'b.txt': 'b\n' },
      repo = belay.repo(files, `repo-${++count}`),
      ...launch
    } = {}) {
      const agent = await belay.launch(repo, { name: `maker-${++count}`, ...launch });
      return {
        ...agent,
        write: (changes) => writeFiles(agent.worktree, changes),
        ask: (kind, args, more) => belay.ask(agent, kind, args, more),
        held: (kind) => belay.held(agent.name, kind),
        pending: async () => (await belay.call('queue.list', {})).filter((row) => row.agentId === agent.id),
        propose(changes = {}) {
          writeFiles(agent.worktree, changes);
          return belay.call('agents.propose', { agent: agent.id });
        },
      };
    },
    stateOf: async ({ id }) => (await belay.call('queue.show', { id })).state,
  };
  beforeAll(async () => void Object.assign(belay, await startBelay(options)));
  afterEach(async () => {
    const running = (await belay.call('agents.list', {})).filter(({ state }) => !['exited', 'failed'].includes(state));
    await Promise.all(running.map(({ id }) => belay.call('agents.stop', { agent: id })));
  });
  afterAll(() => belay.stop());
  return belay;
}
