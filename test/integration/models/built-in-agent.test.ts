import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { points } from '../../../protocol/verdict.ts';
import { providerKey } from '../../support/model-server.ts';
import { useBelay } from './rig.ts';

const it = useBelay();

test.each(['openai-compatible', 'anthropic'])(
  'on %s it works in its sandbox and asks at all eight points',
  async (provider) => {
    const { belay, model } = it;
    const name = `on-${provider}`;
    const agent = await it.launch(
      name,
      [
        { tool: 'file_write', input: { path: 'src/a.txt', content: 'one\n' } },
        { tool: 'file_edit', input: { path: 'src/a.txt', old: 'one', new: 'two' } },
        { tool: 'file_read', input: { path: 'src/a.txt' } },
        { tool: 'shell', input: { command: 'echo "at $BELAY_SOCKET"' } },
        { tool: 'file_write', input: { path: join(belay.home, 'policy.yaml'), content: '' } },
        { tool: 'file_read', input: { file: 'src/a.txt' } },
        { say: 'It is \x1b[2Jdone.' },
      ],
      { provider },
    );
    await it.idle(name);
    const results = model.results(name);
    expect(readFileSync(join(agent.worktree, 'src/a.txt'), 'utf8')).toBe('two\n');
    expect(results[2]).toMatch(/^two\n+Belay receipt \d+\.$/);
    expect(results[3]).toMatch(/^at .*action\.sock/);
    expect(results.slice(4)).toEqual([
      expect.stringContaining('Belay denied'),
      expect.stringContaining('input is wrong'),
    ]);
    expect(model.last(name).raw).not.toContain(providerKey);
    expect(JSON.stringify(model.last(name).headers)).toContain(providerKey);
    await expect.poll(() => belay.screen(name)).toContain('It is <U+001B>[2Jdone.');

    await belay.call('agents.stop', { agent: name });
    const receipts = await belay.receipts({ agent: name });
    expect(new Set(receipts.map(({ point }) => point))).toEqual(new Set(points));
    expect(receipts.map(({ kind }) => kind)).toContain('session.end');
    expect(receipts.find(({ point }) => point === 'after_model')).toMatchObject({
      input_tokens: 1000,
      output_tokens: 50,
    });
    const usage = await belay.call('usage.list', {});
    expect(usage.find((row) => row.agent === name)).toMatchObject({
      inputTokens: 7000,
      outputTokens: 350,
      costUsd: null,
    });
  },
);

test('it stops on its limit with the reason, and a pasted follow-up sets it going again', async () => {
  const { belay, model } = it;
  await it.launch('follow-up', [{ run: 'echo 1' }, { say: 'Heard.' }], { more: 'limits: {steps: 1}' });
  await it.idle('follow-up');
  await expect.poll(() => belay.screen('follow-up')).toContain('limit of 1 steps');
  await belay.call('terminal.write', { agent: 'follow-up', data: '\x1b[200~one\rtwo\x1b[201~\r' });
  await expect.poll(() => belay.screen('follow-up')).toContain('Heard.');
  expect(model.last('follow-up').prompts.at(-1)).toBe('one\ntwo');
});

test('killed with Belay in the middle of a command, it resumes and does not run it again', async () => {
  const { belay, model } = it;
  const { worktree } = await it.launch('killed', [
    { run: 'echo a >> ran' },
    { run: 'echo b >> ran; touch began; sleep 600' },
    { run: 'echo c >> ran' },
  ]);
  await expect.poll(() => existsSync(join(worktree, 'began'))).toBe(true);
  await belay.restart();
  await belay.call('agents.resume', { agent: 'killed' });
  await expect.poll(() => model.results('killed')).toHaveLength(3);
  expect(readFileSync(join(worktree, 'ran'), 'utf8')).toBe('a\nb\nc\n');
  expect(model.results('killed')[1]).toContain('not run again');
});

test('its report cites a receipt that it was given, and it fills every cell of the seam table', async () => {
  const { belay, model } = it;
  const sources = [{ path: 'README.md', quote: '# Shop' }];
  await it.launch('noting', [{ call: 'memory_write', input: { text: 'This is the shop.', sources } }]);
  await it.idle('noting');
  await belay.approve(await belay.held('noting', 'memory.write'));

  const claims = (result) => [
    { text: 'Tests pass', sources: [{ receipt: Number(/receipt (\d+)/.exec(result)?.[1]) }] },
    { text: 'It is fast', sources: [] },
  ];
  await it.launch(
    'seams',
    ({ turn, results }) =>
      [
        { call: 'run_outside', input: { command: 'echo outside', why: 'To pass a gate' } },
        { call: 'memory_write', input: { text: 'It has a README.', sources } },
        { run: 'true' },
        { call: 'report', input: { claims: claims(results[2]) } },
      ][turn],
  );
  await belay.approve(await belay.held('seams', 'host.run'));
  await it.idle('seams');
  expect(model.last('seams').prompts[0]).toContain('This is the shop.');
  const report = await belay.call('agents.report', { agent: 'seams' });
  expect(report.claims.map(({ grounding }) => grounding)).toEqual(['GROUNDED', 'UNGROUNDED']);
  const { seams } = await belay.call('controls.agent', { agent: 'seams' });
  const cells = Object.values(seams).flatMap(Object.values);
  expect(new Set(cells.map(({ state }) => state))).toEqual(new Set(['fired', 'not-applicable']));
});

test('a bad file stops the launch before anything is made', async () => {
  await expect(it.launch('bad', [], { more: 'limits: {steps: many}' })).rejects.toThrow(
    /bad\.yaml, line 7: limits\.steps/,
  );
  expect(await it.belay.agent('bad')).toBeUndefined();
});
