import { setTimeout } from 'node:timers/promises';
import type { Area } from '../../protocol/control.ts';
import type { ChainStatus, Details, Receipt, ReceiptFields } from '../../protocol/receipts.ts';
import type { Settings } from '../../protocol/settings.ts';
import type { Db } from '../store/open.ts';
import { openChain } from './chain.ts';
import { openChecks } from './checks.ts';
import { openDetails } from './details.ts';
import { createKey, readKey } from './key.ts';
import { oldChainWith } from './old-chains.ts';
import { openQueries } from './queries.ts';
import { openRetention } from './retention.ts';
import { openSealer } from './sealer.ts';
import { breakReceipt, copyAside, retireHashes } from './set-aside.ts';
import { openSharedCommits } from './shared-commits.ts';
import { openSinks } from './sinks/sinks.ts';
import { openStory } from './story.ts';
import { summarize } from './summary.ts';
import { ownWitnesses } from './witnesses.ts';
import { openWrites } from './writes.ts';

const tickMs = 500;
const lastCheckMs = 5000;

interface LedgerNeeds {
  db: Db;
  home: string;
  settings(): Settings;
  changed(area: Area): void;
  /** Runs in the transaction that begins a new chain, for tables that hold a seq of the old one. */
  onSetAside?(): void;
  /** Runs once receipts can be written again. */
  onWritable?(): void;
  /** Hears of a receipt that could not be written, for another cause than the storage. */
  onFault?(during: string, error: unknown): void;
}

export type Ledger = ReturnType<typeof openLedger>;

export function openLedger({
  db,
  home,
  settings,
  onSetAside,
  onWritable,
  onFault = console.error,
  changed: areaChanged,
}: LedgerNeeds) {
  const closing = new AbortController();
  const { signal } = closing;
  const changed = () => areaChanged('evidence');
  /** Whether actions are halted may have changed too. */
  function healthChanged(): void {
    changed();
    areaChanged('controls');
  }
  const key = readKey(home) ?? createKey(home);
  const chain = openChain(db, key);
  const details = openDetails(db, signal);
  const writes = openWrites(db, healthChanged, onFault);
  const commits = openSharedCommits({ db, writes, onSynced: () => upkeep(sealer.advance) });
  const sealer = openSealer({ db, home, key, chain, isSynced: commits.isSynced });
  const checks = openChecks({ home, chain, sealer, signal, changed: healthChanged });
  const sinks = openSinks({ db, home, sinks: () => settings().evidence.sinks, sealer, signal, changed });
  const retention = openRetention(details, () => settings().evidence.retentionDays, changed);
  const queries = openQueries(db);
  let settingAside: Promise<{ path: string }> | null = null;

  function write(fields: ReceiptFields, text?: Details): Receipt {
    sealer.checkTail();
    const receipt = chain.extend(fields);
    if (text) details.add(receipt, text);
    return receipt;
  }

  /** Durable on return, or with the transaction around it. */
  function append(fields: ReceiptFields, text?: Details): Receipt {
    const receipt = writes.transaction(() => write(fields, text));
    // Transactions are synchronous, so by then any around this one has been committed or rolled back.
    queueMicrotask(() => upkeep(sealer.advance));
    changed();
    return receipt;
  }

  /** The denials in an outage have no receipts, so the chain shows the gap itself. */
  function recordOutage(since: string, problem: string): void {
    append(
      { identity: 'system', point: 'startup', decision: 'warn', reason: 'ledger.writable-again' },
      { summary: `Receipts could not be written from ${since}, so actions were denied`, note: problem },
    );
    onWritable?.();
  }
  const catchUp = () => upkeep(() => writes.catchUp(recordOutage));

  /** What fails here, on a full disk say, is tried again at the next tick, and shows meanwhile as unsealed or lag. */
  function upkeep(step: () => void): void {
    try {
      if (!signal.aborted) step();
    } catch {}
  }

  const seal = () =>
    sealer.seal().then(
      (isNew) => isNew && changed(),
      () => {},
    );

  function tick(): void {
    catchUp();
    void seal();
    upkeep(() => !settingAside && checks.due() && checks.join().catch(() => {}));
    upkeep(sinks.deliver);
    upkeep(() => sealer.trusted() && retention.enforce());
  }
  const timer = setInterval(tick, tickMs).unref();

  async function setAside(identity: string): Promise<{ path: string }> {
    await checks.verify();
    const found = sealer.found();
    if (!found) throw new Error('The chain is whole, so there is nothing to set aside.');
    const { witnesses } = await ownWitnesses(db);
    await Promise.all([checks.idle(), sealer.idle()]);
    const path = await copyAside(db, home);
    const begin = db.transaction(() => {
      const first = breakReceipt(found, chain.head(), path, identity);
      retireHashes(db, witnesses);
      chain.clear();
      details.clear();
      sinks.rewind();
      onSetAside?.();
      return write(first.fields, first.details);
    });
    sealer.beginAnew(begin.immediate());
    checks.forget();
    await checks.verify();
    return { path };
  }

  return {
    ...queries,
    story: openStory(db, queries, signal),
    oldChainWith: (commit: string) => oldChainWith(home, commit),
    retrySinks: sinks.retry,
    append,
    transaction: writes.transaction,
    shared: commits.shared,
    eventually: writes.eventually,
    /** Why no receipt can be written just now, or null. */
    unwritable: writes.unwritable,

    broken(): string | null {
      upkeep(sealer.checkTail);
      const found = sealer.found();
      return (
        found &&
        `The chain of receipts is broken. ${found.problem} Set it aside in Evidence, or with \`belay set-aside\`.`
      );
    },

    status: (): ChainStatus => ({ ...checks.status(), sinks: sinks.status() }),
    // A check of the old chain must not end after the new one has begun.
    verify: () => Promise.allSettled([settingAside]).then(checks.verify),
    summary: (since: string) => summarize(db, since, signal),
    purge: retention.purge,
    setAside: (identity = 'system') =>
      (settingAside ??= setAside(identity).finally(() => {
        settingAside = null;
      })),

    /** Seals what is left. Where the check outlasts our patience, the next start seals it. */
    async close(): Promise<void> {
      if (signal.aborted) return;
      clearInterval(timer);
      await Promise.allSettled([settingAside, commits.settled(), sealer.idle()]);
      catchUp();
      if (!sealer.found() && !sealer.trusted() && sealer.unsealed() > 0) {
        await Promise.race([checks.join(), setTimeout(lastCheckMs, null, { ref: false })]);
      }
      await seal();
      closing.abort();
      await checks.idle();
    },
  };
}
