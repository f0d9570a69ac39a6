import { readFileSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { databaseFile } from '../../../main/store/open.ts';
import { Receipt } from '../../../protocol/receipts.ts';
import { StoryFilter } from '../../../protocol/story.ts';
import { verdicts } from '../../../protocol/verdict.ts';
import { fateOf } from '../../../renderer/evidence/fate.ts';
import { allowed, open } from './folder.ts';

const always = new Date(0).toISOString();
const commit = 'a'.repeat(40);

/** Each writes the receipts of one step, as the pipeline does, and gives the label that its line should have. */
function stepsOf(ledger, agent) {
  const write = (fields, summary = 'text') =>
    ledger.append({ ...allowed, identity: `agent:${agent}`, ...fields }, { summary });
  const answer = (held, reason, decision, identity = 'checker:me') =>
    write({ identity, agent, kind: held.kind, approval: held.approval, reason, decision });
  const hold = (kind) => write({ kind, decision: 'escalate', approval: `p${ledger.status().count}` });
  const ship = (kind) => {
    const yes = answer(hold(kind), 'approval.approved', 'allow');
    write({ kind, approval: yes.approval, of: yes.seq, reason: 'outcome.ok', outcome: 'ok', commit });
    return 'shipped aaaaaaa';
  };
  const run = (exit) => {
    write({ kind: 'tool.result', of: write({ kind: 'shell' }).seq, outcome: exit ? 'failed' : 'ok', exit });
    return exit ? `exit ${exit}` : 'done';
  };
  return {
    prompt: () => void write({ kind: 'prompt' }),
    think() {
      for (const kind of ['model.request', 'model.response']) write({ kind });
    },
    run: () => run(0),
    fail: () => run(3),
    denied: () => write({ kind: 'shell', decision: 'deny' }) && 'denied',
    held: () => hold('host.run') && 'waits for you',
    rejected: () => answer(hold('host.run'), 'approval.rejected', 'deny') && 'rejected by me',
    superseded: () => answer(hold('change.land'), 'approval.void', 'deny', 'system') && 'void',
    refusedPush() {
      const yes = answer(hold('change.push'), 'approval.approved', 'allow');
      write({ kind: yes.kind, approval: yes.approval, of: yes.seq, reason: 'outcome.failed', outcome: 'failed' });
      return 'approved by me, failed';
    },
    wait() {
      write({ reason: 'stall.over', of: write({ reason: 'stall.overload', decision: 'warn' }).seq });
      return 'waited';
    },
    land: () => ship('change.land'),
    push: () => ship('change.push'),
  };
}

function night(ledger, seed) {
  const step = fc.tuple(fc.constantFrom('a1', 'a2', 'a11'), fc.constantFrom(...Object.keys(stepsOf(ledger, ''))));
  const steps = fc.sample(step, { seed, numRuns: 400, unbiased: true });
  const turns = [];
  ledger.transaction(() => {
    for (const [agent, name] of steps) {
      if (name === 'prompt' || !turns.some((turn) => turn.agent === agent))
        turns.unshift({ agent, modelCalls: 0, labels: [] });
      const turn = turns.find((each) => each.agent === agent);
      const label = stepsOf(ledger, agent)[name]();
      if (label) turn.labels.push(label);
      if (name === 'think') turn.modelCalls++;
    }
  });
  return { steps, turns };
}

async function allTurns(ledger, filter) {
  const turns = [];
  for (let before: number | undefined; before !== null; ) {
    const page = await ledger.story(StoryFilter.parse({ ...filter, before, limit: 7 }));
    turns.push(...page.turns);
    before = page.older;
  }
  return turns;
}

test.for([1, 2, 3])('the story has each action once, in its own turn, with how it ended (seed %i)', async (seed) => {
  const { ledger } = open();
  const { turns } = night(ledger, seed);
  const told = (all) =>
    all.map(({ agent, modelCalls, lines }) => ({
      agent,
      modelCalls,
      labels: lines.map((line) => fateOf(line).label.replace(/^for \d+ s$/, 'waited')),
    }));
  expect(told(await allTurns(ledger, { lines: 1000 }))).toEqual(turns);
  expect(told(await allTurns(ledger, { agent: 'a1', lines: 1000 }))).toEqual(
    turns.filter(({ agent }) => agent === 'a1'),
  );

  const isOrdinary = (label) => /^(done|exit|waited)/.test(label);
  const short = await allTurns(ledger, { lines: 1 });
  expect(short.map(({ lines, omitted }) => lines.length + omitted)).toEqual(turns.map(({ labels }) => labels.length));
  expect(told(short).map(({ labels }) => labels.filter((label) => !isOrdinary(label)))).toEqual(
    turns.map(({ labels }) => labels.filter((label) => !isOrdinary(label)).slice(-50)),
  );
});

test("the summary's counts are the ledger's: a push is shipped, and a superseded diff is no denial", async () => {
  const { ledger } = open();
  const { steps } = night(ledger, 4);
  const summaries = await ledger.summary(always);
  expect(summaries).toHaveLength(3);
  for (const { agent, landed, voided, verdicts: counts, timeline } of summaries) {
    const made = (...names) => steps.filter(([by, name]) => by === agent && names.includes(name)).length;
    const listed = (filter) => ledger.list({ agent, limit: 1000, ...filter }).length;
    expect([landed, voided, counts.deny]).toEqual([
      made('land', 'push'),
      made('superseded'),
      made('denied', 'rejected'),
    ]);
    for (const verdict of verdicts)
      for (const search of [undefined, 'text'])
        expect(counts[verdict]).toBe(listed({ verdict, search, exceptRule: 'approval.void' }));
    expect(timeline.reduce((sum, { count }) => sum + count, 0)).toBe(listed({}));
  }
});

test('whatever a stored receipt is altered to, every reading keeps its shape', async () => {
  const { home, ledger } = open();
  night(ledger, 5);
  const db = new Database(databaseFile(home));
  db.exec('DROP TRIGGER receipts_no_update; BEGIN');
  const fields = Object.keys(Receipt.shape);
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('constructor', '__proto__', 'now', 1e300));
  const edits = fc.sample(fc.tuple(fc.constantFrom(...fields), junk), { seed: 6, numRuns: 600 });
  for (const [at, [field, value]] of edits.entries()) {
    const json = JSON.stringify(value);
    db.prepare('UPDATE details SET body = ? WHERE seq = ?').run(json, at * 3);
    // A strict table refuses some values by itself.
    db.prepare('UPDATE OR IGNORE receipts SET body = json_set(body, ?, json(?)) WHERE seq = ?').run(
      `$.${field}`,
      field === 'of' ? '7' : json,
      at,
    );
  }
  db.exec('UPDATE receipts SET seq = 9000000000000000 WHERE seq = 650; COMMIT');
  db.close();

  const lines = (await allTurns(ledger, { lines: 1000 })).flatMap((turn) => turn.lines);
  expect(lines.length).toBeGreaterThan(100);
  for (const line of lines) fateOf(line);
  for (const receipt of [...ledger.list({ limit: 1000 }), ...lines.map((line) => line.receipt)])
    expect(Receipt.loose().safeParse(receipt).error).toBeUndefined();
  for (const summary of await ledger.summary(always)) {
    expect(Object.keys(summary.verdicts)).toEqual([...verdicts]);
    expect([summary.name, summary.first, summary.last].map((value) => typeof value)).toEqual(Array(3).fill('string'));
  }
  expect(await ledger.verify()).toMatchObject({ ok: false });
});

test('a receipt that is no longer JSON on the disk shows as unreadable, and its chain can be set aside', async () => {
  const { home, db, ledger } = open();
  night(ledger, 6);
  db.pragma('wal_checkpoint(TRUNCATE)');
  const spoilt = readFileSync(databaseFile(home), 'latin1').replaceAll(
    '"decision":"escalate"',
    '"decision" "escalate"',
  );
  writeFileSync(databaseFile(home), spoilt, { encoding: 'latin1', flag: 'r+' });
  db.pragma('shrink_memory');

  const held = ledger.list({ verdict: 'escalate' });
  expect(new Set(held.map(({ reason }) => reason))).toEqual(new Set(['receipt.unreadable']));
  expect(ledger.list({ limit: 1000 })).toHaveLength(ledger.status().count);
  expect(await allTurns(ledger, {})).not.toEqual([]);
  expect(await ledger.summary(always)).toHaveLength(3);
  await ledger.setAside('checker:me');
  expect(await ledger.verify()).toMatchObject({ ok: true, count: 1 });
});
