import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openQueries } from '../../../main/ledger/queries.ts';
import { searchQuery, siftingFrom } from '../../../main/ledger/search.ts';
import { verifyLedger } from '../../../main/ledger/verify.ts';
import { readStore } from '../../../main/store/open.ts';
import { allowed, filesHolding, open } from './folder.ts';

const hour = (n) => new Date(Date.UTC(2020, 0, 1, n)).toISOString();
function at(time) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
  onTestFinished(() => vi.useRealTimers());
}

test('any mix of filters finds exactly the receipts that match, in order', () => {
  const { ledger } = open();
  const choices = {
    agent: fc.constantFrom('a1', 'a2'),
    verdict: fc.constantFrom('allow', 'deny'),
    point: fc.constantFrom('input', 'output'),
    rule: fc.constantFrom('fs.in', 'fs.in-side'),
    approval: fc.constantFrom('p1', 'p2'),
    search: fc.constantFrom('npm', 'cargo'),
  };
  const rows = fc.sample(fc.record(choices), { seed: 3, numRuns: 120 }).map((row, i) => {
    at(hour(i));
    const who = i % 3 ? { identity: `agent:${row.agent}` } : { identity: 'checker:me', agent: row.agent };
    const fields = { ...who, point: row.point, decision: row.verdict, reason: row.rule, approval: row.approval };
    return { ...row, ...ledger.append(fields, { summary: `${row.search} test` }) };
  });
  const [seq, time] = [fc.nat(125), fc.nat(125).map(hour)];
  const bounds = { before: seq, after: seq, since: time, until: time, limit: fc.integer({ min: 1, max: 30 }) };
  const property = fc.property(
    fc.record(choices, { requiredKeys: [] }),
    fc.record(bounds, { requiredKeys: [] }),
    (same, range) => {
      const { before = 999, after = 0, since = hour(0), until = hour(999), limit = 100 } = range;
      const matching = rows
        .filter((row) => Object.keys(same).every((name) => row[name] === same[name]))
        .filter((row) => row.seq < before && row.seq > after && row.ts >= since && row.ts <= until);
      const expected = ('after' in range ? matching : matching.toReversed()).slice(0, limit);
      expect(ledger.list({ ...same, ...range }).map((row) => row.seq)).toEqual(expected.map((row) => row.seq));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 400 });
});

test('a search is text, never query syntax', () => {
  const { ledger } = open();
  const action = { kind: 'shell', args: { command: 'cd x\nmake déploy' } };
  ledger.append(allowed, { summary: 'edit src/cart.ts', note: 'NOT "found"', action });
  for (const search of ['src/cart.ts', 'CAR', 'NOT "found', 'make deploy', 'ed*'])
    expect(ledger.list({ search })).toHaveLength(1);
  for (const search of ['edit OR nothing', 'words:edit', 'cart.js']) expect(ledger.list({ search })).toEqual([]);
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii' }), (search) => ledger.list({ search }).length <= 1),
    { seed: 4 },
  );
});

test('a full commit id finds the receipts that name it in short', () => {
  const { ledger } = open();
  const commit = '0123456789abcdef'.repeat(3).slice(0, 40);
  ledger.append(allowed, { summary: 'Land', note: `Landed on main as ${commit.slice(0, 12)}.` });
  ledger.append(allowed, { summary: `git show ${commit}` });
  const found = (search) => ledger.list({ search }).map(({ seq }) => seq);
  expect([commit, commit.toUpperCase(), `main ${commit}`, `f${commit}`].map(found)).toEqual([[2, 1], [2, 1], [1], []]);
});

test('in a long chain, the start of a word finds the same receipts however common it is', () => {
  const { ledger, db, home } = open();
  const length = 2.5 * siftingFrom;
  const part = (n) => (n > length - 2500 || n % 2 ? 'piece' : n % 14 ? 'part' : 'PÄRT');
  const word = (n) => `${n % 3 ? 'npm' : 'git'} ${part(n)}${n % 50} ${n < 12_000 ? 'early' : 'late'}x`;
  const rows = ledger.transaction(() =>
    Array.from({ length }, (_, n) => {
      const agent = `a${n % 5}`;
      const { seq } = ledger.append({ ...allowed, identity: `agent:${agent}` }, { summary: word(n) });
      return { seq, agent, words: word(n).replace('PÄRT', 'part').split(' ') };
    }),
  );
  const isSifted = (start) => 'common' in searchQuery(db, start, {});
  expect(['par', 'earl', 'part4*', 'git', 'nowhere'].filter(isSifted)).toEqual(['par', 'earl']);
  const reader = readStore(home);
  onTestFinished(() => void reader.close());
  expect(openQueries(reader).list({ search: 'pär' })).toEqual(ledger.list({ search: 'par' }));

  const starts = fc.subarray(['p', 'par', 'part4*', 'git', 'earl', 'lat', 'nowhere'], { minLength: 1, maxLength: 2 });
  const seq = fc.nat(length);
  const narrowed = { agent: fc.constant('a1'), before: seq, after: seq, limit: fc.integer({ min: 1, max: 250 }) };
  const property = fc.property(starts, fc.record(narrowed, { requiredKeys: [] }), (wanted, filter) => {
    const { agent, before = Infinity, after = 0, limit = 100 } = filter;
    const matching = rows
      .filter((row) => row.seq > after && row.seq < before && row.agent === (agent ?? row.agent))
      .filter(({ words }) => wanted.every((start) => words.some((each) => each.startsWith(start.replace('*', '')))));
    const expected = ('after' in filter ? matching : matching.toReversed()).slice(0, limit);
    expect(ledger.list({ ...filter, search: wanted.join(' ') }).map(({ seq }) => seq)).toEqual(
      expected.map(({ seq }) => seq),
    );
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
});

test('receipts are found by approval, commit and action, and counted by rule and kind', () => {
  const { ledger } = open();
  const yes = ledger.append({ ...allowed, kind: 'change.land', approval: 'p1' });
  const outcome = ledger.append({
    ...allowed,
    kind: 'change.land',
    approval: 'p1',
    commit: 'abcdef12'.repeat(5),
    of: 1,
  });
  expect(ledger.find({ approval: 'p1' })).toEqual([yes, outcome]);
  expect(ledger.find({ commit: 'ABCDEF1', of: 1 })).toEqual([outcome]);
  expect(ledger.find({ commit: 'abcdef2' })).toEqual([]);
  expect(ledger.countsByRule()).toEqual(new Map([['shell.inside', 2]]));
  expect(ledger.countsByKind('a1')).toEqual([
    { kind: 'change.land', decision: 'allow', reason: 'shell.inside', count: 2 },
  ]);
});

test('free text cannot enter the chain, and a receipt cannot be changed', () => {
  const { db, ledger, fill } = open();
  expect(() => ledger.append({ ...allowed, command: 'ls' })).toThrow();
  expect(() => ledger.append({ ...allowed, reason: 'a sentence' })).toThrow();
  fill(1);
  expect(() => db.exec("UPDATE receipts SET hash = ''")).toThrow('append-only');
  expect(() => db.exec('DELETE FROM receipts')).toThrow('append-only');
});

test('the summary tells what each agent did since a time, and when', async () => {
  const { ledger, fill } = open();
  at(hour(-1));
  fill(1);
  at(hour(1));
  fill(1100);
  ledger.append({ ...allowed, decision: 'deny' });
  const canary = ledger.append({ ...allowed, identity: 'agent:canary' });
  expect(ledger.get(canary.seq).agentName).toBe('canary');
  at(hour(40));
  const landed = { kind: 'change.land', commit: 'a'.repeat(40), outcome: 'ok' };
  ledger.append({ ...allowed, ...landed, identity: 'system', agent: 'a1' });
  at(hour(48));
  const summaries = await ledger.summary(hour(0));
  expect(summaries).toMatchObject([
    { agent: 'a1', verdicts: { allow: 1101, deny: 1 }, landed: 1, first: hour(1), last: hour(40) },
  ]);
  expect(summaries[0].timeline.filter((slice) => slice.count > 0)).toEqual([
    { ts: hour(1), count: 1101, strictest: 'deny' },
    { ts: hour(40), count: 1, strictest: 'allow' },
  ]);
});

test('a purge removes the text from every file, again and again, and the chain stays whole', async () => {
  const { home, ledger, fill } = open();
  const markers = ['qzjxmarkone', 'wvkymarktwo', 'ybfhmarkthree'];
  for (const [i, marker] of markers.entries()) {
    at(hour(i));
    ledger.append(allowed, { summary: marker, note: `${marker} `.repeat(2000) });
    fill(300);
  }
  for (const [i, marker] of markers.entries()) {
    expect(filesHolding(home, marker)).not.toEqual([]);
    expect(await ledger.purge(hour(i + 1))).toBe(301);
    expect(filesHolding(home, marker.slice(1))).toEqual([]);
    expect(markers.flatMap((search) => ledger.list({ search }))).toHaveLength(2 - i);
  }
  expect(ledger.get(1).details).toBeNull();
  expect(await verifyLedger(home)).toMatchObject({ ok: true, count: 903 });
});

test('details older than the retention setting go by themselves', async () => {
  const { ledger, fill } = open(undefined, { retentionDays: 2 });
  at(Date.now() - 3 * 86_400_000);
  fill(1);
  vi.useRealTimers();
  fill(1);
  await expect.poll(() => ledger.get(1).details).toBeNull();
  expect(ledger.get(2).details).toEqual({ summary: 'npm test' });
});

test('a purge of one receipt among many removes its words from the search index too', async () => {
  const { home, ledger, fill } = open();
  at(hour(0));
  ledger.append(allowed, { summary: 'qzjxmarker' });
  at(hour(2));
  fill(600);
  // The first purge finds nothing, and leaves the index as one segment that has no reason to merge.
  expect([await ledger.purge(hour(0)), await ledger.purge(hour(1))]).toEqual([0, 1]);
  expect(filesHolding(home, 'zjxmarker')).toEqual([]);
});
