import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verifyLedger } from '../../../main/ledger/verify.ts';
import { allowed, open, rebuilt, repositoryOf, sealedFolder, sealOf, tamper, tempFolder } from './folder.ts';

const writer = (...args) =>
  spawn(process.execPath, [join(import.meta.dirname, 'writer.ts'), ...args], { env: { ELECTRON_RUN_AS_NODE: '1' } });

const edit = (all) => all.with(2, { ...all[2], decision: 'deny' });
const changes = [
  ['edited', edit, 3],
  ['rebuilt', (all) => rebuilt(edit(all)), 3],
  ['cut', (all) => all.slice(0, 4), 5],
  ['added to', (all) => rebuilt([...all, all[0]]), 6],
];

test('new receipts are counted as unsealed, then sealed without being asked', async () => {
  const { home, ledger, fill } = open();
  await ledger.verify();
  const [, head] = fill(2);
  expect(ledger.status().verification).toMatchObject({ ok: true, count: 2, unsealed: 2 });
  await expect.poll(() => sealOf(home)).toMatchObject({ length: 2, head: head.hash });
});

test.for(changes)('an unsealed tail that was %s after a kill is never sealed', async ([, change, firstBad]) => {
  const home = tempFolder();
  await once(writer(home, '5'), 'close');
  expect(await verifyLedger(home)).toMatchObject({ ok: true, count: 5 });
  const seal = sealOf(home);
  tamper(home, change);
  const { fill, close } = open(home);
  fill(4);
  await close();
  expect(sealOf(home)).toEqual(seal);
  expect(await verifyLedger(home)).toMatchObject({ ok: false, firstBad });
});

test.for(changes)(
  'a chain that is %s under a running supervisor is never sealed again',
  async ([, change, firstBad]) => {
    const { home, ledger, fill, close } = open();
    await ledger.verify();
    fill(5);
    await Promise.resolve();
    tamper(home, change);
    fill(4);
    await expect.poll(() => ledger.status().verification).toMatchObject({ ok: false, firstBad });
    await close();
    expect(sealOf(home).length).toBe(0);
    expect(open(home).ledger.broken()).toMatch(/broken.*set-aside/);
  },
);

test('a kill at any moment loses no acknowledged receipt and never looks like tampering', async () => {
  const home = tempFolder();
  for (const delay of fc.sample(fc.nat(900), { seed: 2, numRuns: 6 })) {
    const child = writer(home);
    let printed = '';
    child.stdout.on('data', (chunk) => (printed += chunk));
    await once(child.stdout, 'data');
    await setTimeout(delay);
    child.kill('SIGKILL');
    await once(child, 'close');
    const { ok, count } = await verifyLedger(home);
    expect(ok).toBe(true);
    expect(count).toBeGreaterThanOrEqual(Number(printed.trim().split('\n').at(-1)));
  }
  await open(home).close();
  expect(await verifyLedger(home)).toMatchObject({ ok: true, unsealed: 0 });
});

test('a receipt that is rolled back leaves no trace', async () => {
  const { home, db, ledger, fill, close } = open();
  await ledger.verify();
  const failing = db.transaction(() => {
    ledger.append(allowed, { summary: 'phantom' });
    throw new Error('no');
  });
  expect(failing).toThrow('no');
  await Promise.resolve();
  expect(await verifyLedger(home)).toMatchObject({ ok: true, count: 0 });
  expect(fill(1)[0].seq).toBe(1);
  expect(ledger.list({ search: 'phantom' })).toEqual([]);
  await close();
  expect(await verifyLedger(home)).toMatchObject({ ok: true, count: 1, unsealed: 0 });
});

test('setting a chain aside keeps it and the other data, records the break, and retires its trailers', async () => {
  const { home, db, ledger, fill, close } = open();
  const { land } = repositoryOf(db);
  const old = fill(5);
  land(old[4]);
  await expect(ledger.setAside()).rejects.toThrow('whole');
  tamper(home, (all) => all.slice(0, 3));
  const { path } = await ledger.setAside();
  expect(ledger.broken()).toBeNull();
  expect(ledger.list({})).toMatchObject([
    { seq: 1, reason: 'chain.set-aside', kind: 'first-bad:4', digest: old[2].hash },
  ]);
  land(fill(1)[0]);
  expect(ledger.list({ agent: 'fix', search: 'npm' })).toMatchObject([{ seq: 2, agentName: 'fix' }]);
  expect(() => db.exec('DELETE FROM receipts')).toThrow('append-only');
  await close();
  expect(await verifyLedger(home)).toMatchObject({ ok: true, count: 2, unsealed: 0, commits: 1 });
  expect(await verifyLedger(path)).toMatchObject({ ok: false, count: 3, firstBad: 4 });
});

test('a write by another program that leaves the receipts alone breaks nothing', async () => {
  const home = await sealedFolder(3);
  const { ledger, fill } = open(home);
  await ledger.verify();
  tamper(home, (all) => all);
  fill(1);
  await expect.poll(() => sealOf(home).length).toBe(4);
  expect(ledger.broken()).toBeNull();
});
