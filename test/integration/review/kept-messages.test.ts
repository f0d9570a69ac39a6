import { describe, expect, onTestFinished, test } from 'vitest';
import { until } from '../../support/belay.ts';
import { useRig } from '../adapters/rig.ts';
import { subjects } from '../adapters/subjects.ts';

const rig = useRig();

describe.for(subjects)('$id', (subject) => {
  async function atRest() {
    const agent = await rig.launch(subject, [], { files: { 'source/index.ts': '' } });
    const call = (method, more = {}) => rig.belay.call(`agents.${method}`, { agent: agent.name, ...more });
    await call('wait');
    const times = (text) => agent.last().prompts.join('\n').split(text).length - 1;
    async function expectHeardOnce(...texts) {
      await until(() => texts.every(times), `"${texts.map((text) => text.slice(0, 40))}"`, 60);
      await call('wait');
      expect([texts.map(times), (await rig.belay.agent(agent.name)).messagesWaiting]).toEqual([texts.map(() => 1), 0]);
    }
    return { ...agent, call, expectHeardOnce };
  }

  test('a message is submitted as written, whatever it ends in', async () => {
    const { call, expectHeardOnce } = await atRest();
    for (const text of ['Now fix @source/index.ts', 'Look in @source', 'The price is in $', 'It is in C:\\temp\\']) {
      await call('send', { text });
      await expectHeardOnce(text);
    }
  });

  test('messages that are too long to start it with all reach a resumed agent', async () => {
    const { call, expectHeardOnce } = await atRest();
    for (const texts of [['a', 'b'].map((mark) => `${mark} long line `.repeat(6000).trim()), ['é'.repeat(70_000)]]) {
      await call('stop');
      for (const text of texts) await call('send', { text });
      await call('resume');
      await expectHeardOnce(...texts);
    }
  });

  test('a message outlasts a stop while it is typed, a stop while the agent starts, and a crash', async () => {
    const { name, call, expectHeardOnce } = await atRest();
    await rig.belay.call('pause', { paused: true });
    onTestFinished(() => rig.belay.call('pause', { paused: false }));
    await call('send', { text: 'Round the totals' });
    await until(async () => (await rig.belay.screen(name)).includes('Round the totals'));
    await call('stop');
    await call('resume');
    await call('stop');
    await call('resume');
    await rig.belay.restart();
    expect(await rig.belay.agent(name)).toMatchObject({ messagesWaiting: 1 });
    await rig.belay.call('pause', { paused: false });
    await call('resume');
    await expectHeardOnce('Round the totals');
  });
});
