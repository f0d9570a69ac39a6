import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../../protocol/actions.ts';
import { sharedBelay } from '../../support/shared-belay.ts';

const belay = sharedBelay();
const token = `ghp_${'a1B2c3'.repeat(6)}`;

test('ordinary work proceeds, with a receipt that holds no command', async () => {
  const maker = await belay.maker();
  expect(maker.governed).toBe(false);
  const reply = await maker.ask('shell', { command: 'npm test' }, { key: 'one' });
  expect(reply).toMatchObject({ verdict: 'allow', proceed: true });
  await maker.ask('tool.result', { key: 'one', ok: false, exitCode: 1 });

  const [decision, outcome] = await belay.receipts({ agent: maker.name, after: reply.receipt - 1 });
  expect(decision).toMatchObject({
    identity: `agent:${maker.id}`,
    point: 'before_tool',
    decision: 'allow',
    details: { summary: 'npm test' },
  });
  expect(outcome).toMatchObject({ point: 'after_tool', of: reply.receipt, outcome: 'failed', exit: 1 });
  expect((await belay.cli(['export'])).stdout).not.toContain('npm test');
  expect((await belay.agent(maker.name)).governed).toBe(true);
});

test('a key takes effect once, and never for another action', async () => {
  const maker = await belay.maker();
  const replies = await Promise.all([1, 2, 3].map(() => maker.ask('shell', { command: 'ls' }, { key: 'k' })));
  expect(replies.filter(({ proceed }) => proceed)).toHaveLength(1);
  expect(new Set(replies.map(({ receipt }) => receipt)).size).toBe(1);
  expect(await maker.ask('shell', { command: 'pwd' }, { key: 'k' })).toMatchObject({
    verdict: 'deny',
    rule: 'key.reused',
  });
  const other = await belay.maker();
  expect(await other.ask('shell', { command: 'pwd' }, { key: 'k' })).toMatchObject({ proceed: true });
});

test('an outcome is recorded once, so a failure cannot be rewritten', async () => {
  const maker = await belay.maker();
  const { receipt } = await maker.ask('shell', { command: 'npm test' }, { key: 'k' });
  await maker.ask('tool.result', { key: 'k', ok: false });
  await maker.ask('tool.result', { key: 'k', ok: true });
  expect(
    (await belay.receipts({ agent: maker.id })).filter(({ of }) => of === receipt).map(({ outcome }) => outcome),
  ).toEqual(['failed']);
});

const deep = JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`);
test.for([
  ['broken JSON', '{"key":', 'request.invalid', 'JSON'],
  ['no key', { kind: 'shell', args: { command: 'ls' } }, 'request.invalid', 'key'],
  ['a missing argument', { key: 'k', kind: 'shell', args: {} }, 'request.invalid', 'args.command'],
  [
    'a payload that names its caller',
    { key: 'k', kind: 'shell', args: { command: 'ls' }, agent: 'other' },
    'request.invalid',
    'agent',
  ],
  ['an unknown kind', { key: 'k', kind: 'constructor', args: {} }, 'request.unknown-kind', 'shell'],
  [
    "a kind of Belay's own doors",
    { key: 'k', kind: 'net.connect', args: { host: 'a.test', port: 1 } },
    'request.unknown-kind',
    'shell',
  ],
  ['a NUL', { key: 'k', kind: 'file.read', args: { path: 'a\0b' } }, 'request.nul', 'NUL'],
  ['deep nesting', { key: 'k', kind: 'tool.call', args: { name: 'x', input: deep } }, 'request.too-deep', '64'],
  ['an oversized body', ' '.repeat(limits.requestBytes + 1), 'request.too-large', '16 MiB'],
])('%s is denied, with its cause and a receipt', async ([, body, rule, cause]) => {
  const maker = await belay.maker();
  const reply = await belay.post(maker, body);
  expect(reply).toMatchObject({ verdict: 'deny', proceed: false, rule, reason: expect.stringContaining(cause) });
  expect((await belay.receipts({ agent: maker.id })).at(-1)).toMatchObject({
    seq: reply.receipt,
    decision: 'deny',
    reason: rule,
  });
});

test('whatever is posted gets a decision and a receipt', async () => {
  const maker = await belay.maker();
  const kind = fc.constantFrom('shell', 'file.read', 'tool.result', 'prompt', 'report', 'memory.search', '');
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\ud800'), fc.jsonValue());
  const args = fc.dictionary(fc.constantFrom('command', 'path', 'text', 'query', 'claims'), text, { maxKeys: 2 });
  const body = fc.oneof(fc.jsonValue(), fc.record({ key: fc.uuid(), kind, args }));
  await fc.assert(
    fc.asyncProperty(body, async (value) => {
      const reply = await belay.post(maker, JSON.stringify(value), { signal: AbortSignal.timeout(30_000) });
      expect(reply.receipt).toBeGreaterThan(0);
      expect(reply.proceed && reply.verdict === 'deny').toBe(false);
    }),
    { seed: 2, numRuns: 200 },
  );
});

test('a path is judged where its links lead', async () => {
  const maker = await belay.maker();
  symlinkSync(join(maker.repo, '.git'), join(maker.worktree, 'link'));
  for (const path of ['link/config', 'link/../a.txt', '../../../../../a.txt']) {
    expect(await maker.ask('file.write', { path, content: '' }), path).toMatchObject({
      verdict: 'deny',
      proceed: false,
    });
  }
  expect(await maker.ask('file.write', { path: 'new/../c.txt', content: '\0' })).toMatchObject({ proceed: true });
});

test('a secret is replaced in prompts and results, and kept out of the details', async () => {
  const maker = await belay.maker();
  const prompt = await maker.ask('prompt', { text: `use ${token}` });
  const result = await maker.ask('tool.result', { key: 'none', ok: true, output: { stdout: token } });
  await maker.ask('shell', { command: `echo ${token}` });
  expect([prompt.verdict, result.verdict]).toEqual(['redact', 'redact']);
  expect(prompt.args.text).toMatch(/^use \S+$/);
  expect(JSON.stringify([prompt, result, await belay.receipts({ agent: maker.id })])).not.toContain(token);
});
