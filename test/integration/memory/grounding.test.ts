import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const cite = async (maker, source) =>
  (await maker.ask('report', { claims: [{ text: 'So it is', sources: [source] }] })).result.claims[0];

async function ran(maker, key, ok) {
  const { receipt } = await maker.ask('shell', { command: `npm test -- ${key}` }, { key });
  if (ok !== undefined) await maker.ask('tool.result', { key, ok });
  // File times are as coarse as the kernel's tick.
  await setTimeout(20);
  return { receipt };
}

test('a quote grounds a claim only if it is in that file in the snapshot', async () => {
  const maker = await belay.maker({ files: { 'a.txt': 'one\r\ntwo\r\nthree\r\n', '.gitignore': 'ignored\n' } });
  maker.write({ ignored: 'two' });
  expect(await cite(maker, { path: 'a.txt', quote: 'two\nthree' })).toMatchObject({
    grounding: 'GROUNDED',
    sources: [{ line: 2 }],
  });
  expect((await cite(maker, { path: join(maker.worktree, 'a.txt'), quote: 'two' })).grounding).toBe('GROUNDED');
  for (const source of [
    { path: 'a.txt', quote: 'four' },
    { path: 'a.txt', quote: '\n' },
    { path: 'ignored', quote: 'two' },
    { path: join(maker.repo, 'a.txt'), quote: 'two' },
    { memory: 'none' },
  ]) {
    expect(await cite(maker, source)).toMatchObject({
      text: 'So it is',
      grounding: 'UNGROUNDED',
      sources: [{ problem: expect.any(String) }],
    });
  }
});

test("a receipt grounds a claim only if it is this agent's and succeeded", async () => {
  const [maker, other] = [await belay.maker(), await belay.maker()];
  const problemOf = async (source) => (await cite(maker, source)).sources[0].problem;
  expect((await cite(maker, await ran(maker, 'passed', true))).grounding).toBe('GROUNDED');
  expect(await problemOf(await ran(maker, 'failed', false))).toContain('failed');
  expect(await problemOf(await ran(maker, 'unfinished'))).toContain('not of an action that ran');
  expect(await problemOf(await ran(other, 'passed', true))).toContain("not this agent's");
  expect(await problemOf({ receipt: 1e9 })).toContain("not this agent's");
  const { receipt } = await maker.ask('report', { claims: [{ text: 'Trust me', sources: [] }] });
  expect(await problemOf({ receipt })).toContain('not of an action that ran');
});

test.for([
  ['an edit', (maker) => maker.write({ 'a.txt': 'edited\n' })],
  ['a deletion', (maker) => rmSync(join(maker.worktree, 'b.txt'))],
])('a receipt is older than %s that asked no verdict, and the report beside the diff says so', async ([, change]) => {
  const maker = await belay.maker();
  expect((await cite(maker, await ran(maker, 'passed', true))).grounding).toBe('GROUNDED');
  change(maker);
  await maker.ask('turn.end', { message: 'Done' });
  const { report } = await belay.call('queue.show', { id: (await maker.held()).id });
  expect(report).toMatchObject({
    filed: true,
    claims: [{ grounding: 'UNGROUNDED', sources: [{ problem: expect.stringContaining('edited after') }] }],
  });
});

test('an agent that files no report has its last message shown as ungrounded', async () => {
  const maker = await belay.maker();
  maker.write({ 'a.txt': 'new\n' });
  await maker.ask('turn.end', { message: 'All tests pass.' });
  const expected = { filed: false, claims: [{ text: 'All tests pass.', grounding: 'UNGROUNDED' }] };
  expect((await belay.call('queue.show', { id: (await maker.held()).id })).report).toMatchObject(expected);
  expect(await belay.call('agents.report', { agent: maker.name })).toMatchObject(expected);
});
