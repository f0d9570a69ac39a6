import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openEventLog } from '../../../sandboxed/agent/event-log.ts';
import { hear, work } from '../../../sandboxed/agent/loop.ts';
import { ModelError } from '../../../sandboxed/agent/parts.ts';
import { firstKept } from '../../../sandboxed/agent/summary.ts';

const answer = (content, more = {}) => ({ content, tokens: 10, size: 10, cutOff: false, ...more });
const say = (text, more?) => answer([{ type: 'text', text }], more);
/** `write:a` calls the tool `write` on `a`. */
const calls = (...specs) =>
  answer(specs.map((spec) => ({ type: 'tool-call', toolCallId: spec, toolName: spec.split(':')[0], input: spec })));
const inOrder =
  (...answers) =>
  ({ messages }) =>
    answers[messages.filter(({ role }) => role === 'assistant').length] ?? say('Done.');

/** The loop and its log, with the model as a function and a Belay that answers from `replies`. */
function rig(model, { replies = () => ({}), limits = {}, step = () => {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'belay-loop-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'events.jsonl');
  const [effects, asked, questions, waits] = [[], [], [], []];
  const keys = new Set();
  const run = async ({ spec }) => {
    effects.push(`+${spec}`);
    await tick();
    effects.push(`-${spec}`);
    return { ok: true, text: spec };
  };
  const tools = {
    read: { reads: true, plan: (spec) => ({ kind: 'file.read', args: { spec }, run }) },
    write: { plan: (spec) => ({ kind: 'file.write', args: { spec }, run }) },
    land: { plan: (spec) => ({ kind: 'change.land', args: { spec } }) },
  };
  async function ask(request) {
    const fresh = !keys.has(request.key);
    keys.add(request.key);
    if (request.kind === 'change.land' && fresh) effects.push(`+${request.args.spec}`);
    const reply = { verdict: 'allow', proceed: fresh, reason: 'Allowed.', receipt: asked.push(request) };
    step();
    return { ...reply, ...replies(request) };
  }
  async function start(signal = new AbortController().signal) {
    const log = openEventLog(file);
    const append = (event) => [step(), log.append(event), step()];
    const parts = {
      model: async (question) => questions.push({ ...question, messages: [...question.messages] }) && model(question),
      ask,
      log: { state: log.state, append },
      view: { prompt() {}, text() {}, call() {}, result() {}, notice() {} },
      tools,
      system: 'system',
      ids: { main: 'large', summary: 'small' },
      room: { window: 4000, answer: 100 },
      limits: { steps: 50, retries: 3, ...limits },
      sleep: async (ms) => waits.push(ms),
    };
    if (log.state.prompts.length === 0) await hear(parts, 'the task', signal);
    await work(parts, signal);
  }
  const results = () =>
    questions
      .at(-1)
      .messages.flatMap(({ content }) => content)
      .flatMap((part) => part.output?.value ?? []);
  return { start, file, effects, asked, questions, waits, results, lastWord: () => asked.at(-1).args.message };
}

test('reads run together and writes in order', async () => {
  const it = rig(inOrder(calls('read:a', 'read:b', 'write:c', 'write:d', 'read:e')));
  await it.start();
  expect(it.effects.join(' ')).toBe(
    '+read:a +read:b -read:a -read:b +write:c -write:c +write:d -write:d +read:e -read:e',
  );
  expect(it.results()[2]).toMatch(/^write:c\n\nBelay receipt \d+\.$/);
});

test('a denial and an unknown tool are results that the model sees, and nothing runs', async () => {
  const replies = ({ kind }) => kind === 'file.write' && { verdict: 'deny', proceed: false, reason: 'Not there.' };
  const it = rig(inOrder(calls('write:a', 'constructor:b')), { replies });
  await it.start();
  expect(it.results()).toEqual([expect.stringContaining('Not there.'), expect.stringContaining('There is no tool')]);
  expect(it.effects).toEqual([]);
});

test('the model and the log get what Belay redacted, never the original', async () => {
  const redacted = { prompt: { text: 'clean task' }, 'tool.result': { output: 'clean output' } };
  const it = rig(inOrder(calls('read:a')), { replies: ({ kind }) => ({ args: redacted[kind] }) });
  await it.start();
  expect(it.results()[0]).toMatch(/^clean output/);
  expect(readFileSync(it.file, 'utf8')).not.toContain('the task');
});

test('a denied prompt never reaches the model', async () => {
  const it = rig(inOrder(), { replies: () => ({ verdict: 'deny' }) });
  await it.start();
  expect(it.questions).toEqual([]);
});

test('a stop gate sends the model back to work with the reason', async () => {
  const replies = ({ args }) =>
    args.message === 'All good.' && { verdict: 'deny', rule: 'gate.stop', reason: 'Tests fail.' };
  const it = rig(inOrder(say('All good.')), { replies });
  await it.start();
  expect([it.questions[1].messages.at(-1).content, it.lastWord()]).toEqual(['Tests fail.', 'Done.']);
});

test('failures are retried with backoff and retry-after, and stay out of the context', async () => {
  const failures = [0, 0, 30_000];
  const it = rig(() =>
    failures.length ? Promise.reject(new ModelError('busy', 'retry', failures.shift())) : say('ok'),
  );
  await it.start();
  expect(it.waits.map((ms) => Math.ceil(ms / 1000))).toEqual([1, 2, 30]);
  expect(it.questions[3].messages).toEqual([{ role: 'user', content: 'the task' }]);
});

test('a cut-off answer is asked again with more room, and its calls never run', async () => {
  const it = rig(({ maxOutputTokens }) => (maxOutputTokens < 400 ? { ...calls('write:a'), cutOff: true } : say('ok')));
  await it.start();
  expect([it.questions.map(({ maxOutputTokens }) => maxOutputTokens), it.effects]).toEqual([[100, 200, 400], []]);
});

test.each([
  ['limits.steps', () => calls('read:a'), { steps: 2 }, 2],
  ['limits.tokens', () => calls('read:a'), { tokens: 25 }, 3],
  ['limits.minutes', () => calls('read:a'), { minutes: 0 }, 0],
  ['limits.retries', () => Promise.reject(new ModelError('busy', 'retry')), {}, 4],
  ['model.maxOutputTokens', () => say('', { cutOff: true }), {}, 3],
  ['bad key', () => Promise.reject(new ModelError('bad key', 'none')), {}, 1],
])('it stops and says why: %s', async (reason, model, limits, asks) => {
  const it = rig(model, { limits });
  await it.start();
  expect([it.lastWord(), it.questions.length]).toEqual([expect.stringContaining(reason), asks]);
});

test('an interruption runs no further call, and leaves each call with a result', async () => {
  const person = new AbortController();
  const it = rig(inOrder(calls('write:a', 'write:b')), {
    replies: ({ kind }) => kind === 'tool.result' && person.abort(),
  });
  await it.start(person.signal);
  expect([it.effects, it.lastWord()]).toEqual([['+write:a', '-write:a'], 'Stopped: the person interrupted it.']);
  expect(openEventLog(it.file).state.messages.at(-1).content).toHaveLength(2);
});

test.each(['nearly full', 'refused as too long'])(
  'old turns are summarised by the cheaper model when the window is %s',
  async (when) => {
    let turn = 0;
    const it = rig(({ id }) => {
      if (id === 'small') return say('the gist');
      if (++turn < 6) return { ...calls(`read:${turn}`), size: when === 'nearly full' ? turn * 700 : 10 };
      if (turn === 6 && when !== 'nearly full') throw new ModelError('too long', 'summarise');
      return say('Done.');
    });
    await it.start();
    const [summary, next] = it.questions.at(-1).messages;
    expect(it.questions.at(-2)).toMatchObject({
      id: 'small',
      messages: [{ content: expect.stringContaining('read:1') }],
    });
    expect([summary.content, next.role]).toEqual([expect.stringMatching(/the task.*the gist/s), 'assistant']);
    expect(it.results().at(-1)).toContain('read:5');
    expect(openEventLog(it.file).state.messages.slice(0, -1)).toEqual(it.questions.at(-1).messages);
  },
);

test('no summary parts a tool result from its call', () => {
  const turn = fc.tuple(fc.constantFrom(['user'], ['assistant'], ['assistant', 'tool']), fc.string());
  const property = fc.property(fc.array(turn), fc.nat(300), (turns, room) => {
    const messages = turns.flatMap(([roles, content]) => roles.map((role) => ({ role, content })));
    expect(messages[firstKept(messages, room)]?.role).not.toBe('tool');
  });
  fc.assert(property, { seed: 1 });
});

test('killed at any step, it resumes, finishes and repeats no effect', async () => {
  let killed = true;
  let killAt = 0;
  for (; killed; killAt++) {
    let steps = 0;
    const step = () => {
      if (steps++ === killAt) throw new Error('killed');
    };
    const it = rig(inOrder(calls('write:a', 'read:b', 'land:c'), calls('write:d')), { step });
    killed = await it.start().then(
      () => false,
      (error) => error.message === 'killed',
    );
    appendFileSync(it.file, '{"at":1,"type":"res');
    await it.start();
    expect(it.lastWord()).toBe('Done.');
    for (const [index, effect] of ['+write:a', null, '+land:c', '+write:d'].entries()) {
      const times = it.effects.filter((each) => each === effect).length;
      if (effect) expect(it.results()[index].includes('not run again') ? [0, 1] : [1]).toContain(times);
    }
  }
  expect(killAt).toBeGreaterThan(25);
});

test('a damaged log is refused by its line, and left as it is', () => {
  const { file } = rig(inOrder());
  const text = '{"at":1,"type":"end"}\nnonsense\n{"at":2,"type":"end"}\n';
  writeFileSync(file, text);
  expect(() => openEventLog(file)).toThrow(/line 2, is damaged/);
  expect(readFileSync(file, 'utf8')).toBe(text);
});
