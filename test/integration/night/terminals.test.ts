import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../main/client/connection.ts';
import { until } from '../../support/belay.ts';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const running = (script) => belay.maker({ command: ['bash', '-c', script] });
const textOf = ({ id }) => belay.call('terminal.text', { agent: id });

test('a viewer that comes in the middle of a flood gets each line once, on the screen or after it', async () => {
  const maker = await running('seq -f "<%.0f>" 99999999');
  const client = await connect(belay.home);
  onTestFinished(client.close);
  let after = '';
  client.on(({ data = '' }) => {
    after += data;
  });
  await until(async () => (await textOf(maker)).includes('>'));
  for (let round = 0; round < 3; round++) {
    await client.call('terminal.detach', { agent: maker.id });
    after = '';
    const { screen } = await client.call('terminal.attach', { agent: maker.id });
    await until(() => after.length > 100);
    const numbers = `${screen.slice(-100)}${after.slice(0, 100)}`.replace(/[^<>\d]/g, '').match(/(?<=<)\d+(?=.*>)/g);
    const steps = numbers.slice(1).map((number, n) => number - numbers[n]);
    // A line that the cut falls in reads oddly, and the lines around it must still meet.
    expect(numbers.at(-1) - numbers[0]).toBe(steps.length);
  }
});

test('the last line of a flood is on the screen when its program has ended', async () => {
  const makers = await Promise.all([1, 2, 3].map(() => running('seq 400000; echo The end')));
  for (const maker of makers) {
    await belay.inState(maker.name, 'exited');
    expect((await textOf(maker)).slice(-15)).toBe('400000\nThe end\n');
  }
});

test('a program hears where its cursor is while nobody watches, and from the viewer alone while somebody does', async () => {
  const asks = (name) => `printf '\\033[6n'; read -rsd R where; echo "${name}: \${where#??}"`;
  const maker = await running(`${asks('alone')}; read go; ${asks('watched')}; read stop`);
  await expect.poll(() => textOf(maker)).toContain('alone: 1;1');
  let seen = '';
  const client = await connect(belay.home);
  onTestFinished(client.close);
  client.on(({ data = '' }) => {
    seen += data;
  });
  await client.call('terminal.attach', { agent: maker.id });
  await client.call('terminal.write', { agent: maker.id, data: '\r' });
  await until(() => seen.includes('[6n'));
  await textOf(maker);
  await client.call('terminal.write', { agent: maker.id, data: '\x1b[7;7R' });
  await expect.poll(() => textOf(maker)).toContain('watched: 7;7');
});

test('an order to repeat or scroll two billion times holds up no screen', async () => {
  const orders = [...'bSTLMIZ'].map((final) => `x\\033[2000000000${final}`).join('');
  const maker = await running(`printf '${orders}\\ny\\033[3b\\n'; : > printed; read stop`);
  await until(() => existsSync(join(maker.worktree, 'printed')));
  await expect.poll(() => textOf(maker)).toBe('xxxxxxx\nyyyy\n');
});

test('the screens of many agents that never stop printing are all saved in turn', async () => {
  const makers = await Promise.all(Array.from({ length: 9 }, () => running('while echo more; do sleep 0.2; done')));
  const files = makers.map(({ worktree }) => join(worktree, '../../screen'));
  await expect.poll(() => files.filter((file) => !existsSync(file)), { timeout: 60_000 }).toEqual([]);
});
