import { expect, onTestFinished, test, vi } from 'vitest';
import { createLooks } from '../../../main/review/looks.ts';

/** Each look takes `lookMs`, and finds no change. */
function scene(lookMs) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const agents = Array.from({ length: 32 }, (_, n) => `agent-${n}`);
  const looked = [];
  const looks = createLooks(async (agent) => {
    looked.push(agent);
    await new Promise((resolve) => setTimeout(resolve, lookMs));
    return false;
  }, new AbortController().signal);
  async function during(seconds) {
    looked.length = 0;
    for (let n = 0; n < seconds; n++) {
      looks.due(agents);
      await vi.advanceTimersByTimeAsync(1000);
    }
    return looked;
  }
  return { agents, looks, looked, during };
}

test('quiet agents share one allowance, and each has its turn', async () => {
  const { agents, during } = scene(30);
  await during(120);
  expect((await during(32 * 15)).sort()).toEqual(agents.toSorted());
});

test('opening a diff looks at its agent at once, and reading its card again does not', async () => {
  const { looks, looked, during } = scene(30);
  await during(120);
  looked.length = 0;
  for (const pauseMs of [6000, 0, 2000, 4000]) {
    await vi.advanceTimersByTimeAsync(pauseMs);
    void looks.glance('agent-7');
  }
  expect(looked).toEqual(['agent-7', 'agent-7']);
});
