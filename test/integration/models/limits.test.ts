import { expect, test } from 'vitest';
import { useBelay } from './rig.ts';

const it = useBelay();
const budget = async (budgets) =>
  it.belay.call('settings.set', { ...(await it.belay.call('settings.get', {})), budgets });

test('a looping agent is warned, then held at its budget for one extension at a time', async () => {
  const { belay, model } = it;
  await budget({ repeats: 3 });
  await it.launch('looping', () => ({ run: 'echo again' }));
  const first = await belay.held('looping', 'budget.extend');
  expect([first.args, model.results('looping').length]).toEqual([{ limit: 'repeats', used: 3, by: 3 }, 3]);
  expect(model.results('looping')[2]).toContain('3 times in a row');
  await belay.inState('looping', 'waiting');
  await belay.approve(first);
  expect((await belay.held('looping', 'budget.extend')).args.used).toBe(6);
  await belay.call('agents.stop', { agent: 'looping' });
  await expect.poll(() => belay.call('queue.list', {})).toEqual([]);
});

test('a token budget holds across a restart, and a no stops the model calls', async () => {
  const { belay, model } = it;
  await budget({ tokens: 2000 });
  await it.launch('spender', ({ turn }) => ({ run: `echo ${turn}` }));
  await belay.held('spender', 'budget.extend');
  await belay.restart();
  await belay.call('agents.resume', { agent: 'spender' });
  const { id, args } = await belay.held('spender', 'budget.extend');
  expect(args).toEqual({ limit: 'tokens', used: 2100, by: 2000 });
  await belay.call('queue.reject', { id, reason: 'Too dear' });
  await it.idle('spender');
  await expect.poll(() => belay.screen('spender')).toContain('budget.tokens');
  expect(model.requests.filter(({ task }) => task === 'spender')).toHaveLength(2);
});

test('Pause all holds an agent at its next seam, and does not keep it from being stopped', async () => {
  const { belay } = it;
  await budget({});
  const maker = await belay.launch(it.repo, { name: 'paused' });
  await belay.call('pause', { paused: true });
  const order = [];
  const held = belay.ask(maker, 'shell', { command: 'ls' }).then(({ proceed }) => order.push(`shell ${proceed}`));
  order.push((await belay.ask(maker, 'session.end', {})).verdict);
  await belay.call('pause', { paused: false });
  await held;
  expect(order).toEqual(['allow', 'shell true']);
});
