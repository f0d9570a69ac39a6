import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diskAside } from '../../../main/ledger/disk.ts';
import { databaseFile } from '../../../main/store/open.ts';
import { allowed, open, parseLines, sealOf, tempFolder } from './folder.ts';

vi.mock('../../../main/ledger/disk.ts', async (original) => ({ diskAside: vi.fn((await original()).diskAside) }));

/** The next sync of the log happens, or fails, once the test says so. */
function holdNextSync() {
  const real = diskAside.getMockImplementation();
  const [asked, gate] = [Promise.withResolvers(), Promise.withResolvers()];
  diskAside.mockImplementation(async (name, input) => {
    if (name !== 'syncLog') return real(name, input);
    diskAside.mockImplementation(real);
    asked.resolve();
    await gate.promise;
    return real(name, input);
  });
  return { asked: asked.promise, finish: gate.resolve, fail: gate.reject };
}

function scene(evidence) {
  const opened = open(undefined, evidence);
  const { db, ledger, home } = opened;
  db.exec('CREATE TABLE marks (text)');
  const other = new Database(databaseFile(home));
  onTestFinished(() => void other.close());
  const committed = () => other.prepare('SELECT text FROM marks').pluck().all();
  const mark = (text, then = () => {}) =>
    ledger
      .shared(() => then(db.prepare('INSERT INTO marks VALUES (?)').run(text)))
      .then(committed, ({ message }) => message);
  return { ...opened, mark, committed };
}

test('writes that share a commit are all stored before any is answered, and one that throws takes no other with it', async () => {
  const { mark } = scene();
  const refuse = () => {
    throw new Error('No');
  };
  expect(await Promise.all([mark('a'), mark('b', refuse), mark('c')])).toEqual([['a', 'c'], 'No', ['a', 'c']]);
});

test('when the disk fills halfway, none is answered as written, and other commits still sync by themselves', async () => {
  const { db, ledger, mark, committed } = scene();
  db.pragma(`max_page_count = ${db.pragma('page_count', { simple: true })}`);
  const answers = await Promise.all([mark('a'), mark('b'.repeat(2 ** 20)), mark('c')]);
  expect([...answers, ledger.unwritable()]).toEqual(Array(4).fill(expect.stringMatching(/is full/)));
  expect(committed()).toEqual([]);
  expect(db.pragma('synchronous', { simple: true })).toBe(2);
});

test('until a receipt is on disk, nobody is answered and no seal, note or sink vouches for it', async () => {
  const path = join(tempFolder(), 'receipts.jsonl');
  const { db, ledger, home, fill } = scene({ sinks: [{ type: 'file', path }] });
  const vouched = () => [
    sealOf(home).length,
    Number.parseInt(readFileSync(join(home, 'seal/head'), 'utf8'), 10),
    parseLines(readFileSync(path, 'utf8')).length,
  ];
  fill(1);
  await expect.poll(vouched).toEqual([1, 1, 1]);
  const sync = holdNextSync();
  const answered = [];
  const write = () => ledger.shared(() => ledger.append(allowed)).then(({ seq }) => answered.push(seq));
  const writes = [write()];
  await sync.asked;
  writes.push(write(), write());
  await setTimeout(1200);
  expect([answered, vouched(), db.pragma('synchronous', { simple: true })]).toEqual([[], [1, 1, 1], 2]);

  diskAside.mockClear();
  sync.finish();
  await Promise.all(writes);
  expect(answered).toEqual([2, 3, 4]);
  expect(diskAside.mock.calls.filter(([name]) => name === 'syncLog')).toHaveLength(1);
  await expect.poll(vouched).toEqual([4, 4, 4]);
});

test('a sync that fails is an outage: its writes are refused, and the chain shows the gap once it is over', async () => {
  const { ledger, mark } = scene();
  const sync = holdNextSync();
  const answer = mark('a');
  await sync.asked;
  sync.fail(new Error('EIO: i/o error, fdatasync'));
  expect([await answer, ledger.unwritable()]).toEqual(Array(2).fill(expect.stringMatching(/can't use its database/)));
  await expect.poll(ledger.unwritable).toBe(null);
  expect(ledger.get(1).reason).toBe('ledger.writable-again');
  expect(await mark('b')).toContain('b');
});

test('closing waits for a sync under way, and seals its receipt', async () => {
  const { ledger, home, close } = scene();
  await ledger.verify();
  const sync = holdNextSync();
  const written = ledger.shared(() => ledger.append(allowed));
  await sync.asked;
  const closed = close();
  await setTimeout(100).then(sync.finish);
  await closed;
  expect(sealOf(home)).toMatchObject({ length: 1, head: (await written).hash });
});

test('a steady stream of writes keeps the log short, and its folding is not taken for another writer', async () => {
  const { db, ledger, home } = scene();
  db.pragma('wal_autocheckpoint = 0');
  await ledger.verify();
  const version = db.pragma('data_version', { simple: true });
  const logAfter = async (writes) => {
    for (let n = 0; n < writes; n++) await ledger.shared(() => ledger.append(allowed, { summary: `npm test ${n}` }));
    return statSync(`${databaseFile(home)}-wal`).size;
  };
  const early = await logAfter(128);
  expect(await logAfter(1000)).toBeLessThan(3 * early);
  expect(db.pragma('data_version', { simple: true })).toBe(version);
  expect(await ledger.verify()).toMatchObject({ ok: true, count: 1128 });
});
