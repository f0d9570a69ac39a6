import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { startBelay } from '../../support/belay.ts';
import { startModelServer } from '../../support/model-server.ts';

/** One real supervisor and one scripted model for a file. Each agent's task is its name. */
export function useBelay() {
  const it = {
    belay: undefined,
    model: undefined,
    repo: undefined,
    launch(name, script, { provider = 'openai-compatible', more = '', ...options } = {}) {
      const agent = join(it.belay.dir, `${name}.yaml`);
      const model = `model:\n  provider: ${provider}\n  baseUrl: ${it.model.url}/v1\n  id: vendor/scripted:7b`;
      writeFileSync(agent, `name: fixer\n${model}\ninstructions: Make the smallest change.\n${more}`);
      it.model.script(name, script);
      return it.belay.launch(it.repo, { name, agent, task: name, ...options });
    },
    /** Fails with the agent's screen if it ends instead. */
    async idle(name) {
      const { state } = await it.belay.inState(name, 'idle', 'failed', 'exited');
      if (state !== 'idle') throw new Error(`${name} ${state}:\n${await it.belay.screen(name)}`);
    },
  };
  beforeAll(async () => {
    it.model = await startModelServer();
    it.belay = await startBelay({ env: it.model.env });
    it.repo = it.belay.repo();
  });
  afterAll(() => Promise.all([it.belay.stop(), it.model.close()]));
  return it;
}
