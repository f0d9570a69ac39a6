import type { ChainStatus } from '../../../protocol/receipts.ts';
import type { Sink } from '../../../protocol/settings.ts';
import type { Db } from '../../store/open.ts';
import { headOf, pages } from '../rows.ts';
import type { Sealer } from '../sealer.ts';
import { deliverToFile } from './file.ts';
import { deliverToCollector, Setback } from './otlp.ts';
import { openRefusals } from './refusals.ts';

const batch = 200;
const longestWaitMs = 30_000;

interface SinkNeeds {
  db: Db;
  home: string;
  sinks(): Sink[];
  sealer: Pick<Sealer, 'trusted' | 'durable'>;
  signal: AbortSignal;
  changed(): void;
}

const idOf = (sink: Sink) => (sink.type === 'file' ? sink.path : sink.url);
/** Without the parts of an address that can hold a credential. */
const nameOf = (sink: Sink) =>
  sink.type === 'file' ? sink.path : new URL(sink.url).origin + new URL(sink.url).pathname;

/** Each sink follows the chain at its own pace. Its cursor moves after delivery, so a crash repeats and never skips. */
export function openSinks({ db, home, sinks, sealer, signal, changed }: SinkNeeds) {
  const read = db.prepare<[string], number>('SELECT seq FROM sink_cursors WHERE sink = ?').pluck();
  const move = db.prepare('INSERT OR REPLACE INTO sink_cursors VALUES (?, ?)');
  const cursor = (sink: Sink) => read.get(idOf(sink)) ?? 0;
  const busy = new Set<string>();
  const failures = new Map<string, { error: string; count: number; retryAt: number; sink: string }>();
  const refusals = openRefusals(home);
  /** An edit of a sink's headers may be the cure. */
  const failureOf = (sink: Sink) => [failures.get(idOf(sink))].find((each) => each?.sink === JSON.stringify(sink));
  let chainsBegun = 0;

  async function catchUp(sink: Sink): Promise<void> {
    const [id, chain] = [idOf(sink), chainsBegun];
    const wanted = () => !signal.aborted && chain === chainsBegun && sinks().some((other) => idOf(other) === id);
    busy.add(id);
    try {
      for (const page of pages(db, cursor(sink), batch)) {
        const rows = page.filter(({ seq }) => seq <= sealer.durable());
        if (rows.length === 0 || !sealer.trusted()) return;
        const refused = await (sink.type === 'file'
          ? deliverToFile(sink.path, rows)
          : deliverToCollector(sink, rows, signal));
        if (!wanted()) return;
        move.run(id, rows.at(-1)?.seq);
        if (refused) refusals.add(nameOf(sink), refused);
        failures.delete(id);
        changed();
        if (rows.length < batch) return;
      }
    } catch (thrown) {
      const { message, cause } = thrown as Error & { cause?: Error };
      const count = (failures.get(id)?.count ?? 0) + 1;
      const backedOff = Date.now() + Math.min(longestWaitMs, 250 * 2 ** count);
      const retryAt = Math.max(backedOff, thrown instanceof Setback ? thrown.retryAt : 0);
      failures.set(id, { error: cause?.message || message, count, retryAt, sink: JSON.stringify(sink) });
      if (!signal.aborted) changed();
    } finally {
      busy.delete(id);
    }
  }

  return {
    deliver(): void {
      for (const sink of sinks()) {
        if (!busy.has(idOf(sink)) && Date.now() >= (failureOf(sink)?.retryAt ?? 0)) void catchUp(sink);
      }
    },

    status: (): ChainStatus['sinks'] =>
      sinks().map((sink) => ({
        name: nameOf(sink),
        lag: Math.max(0, headOf(db).seq - cursor(sink)),
        error: failureOf(sink)?.error ?? null,
        paused: failureOf(sink)?.retryAt === Infinity,
        refused: refusals.of(nameOf(sink)),
      })),

    /** Paused sinks go on, and refusals are counted afresh. */
    retry(): void {
      for (const [id, { retryAt }] of failures) if (retryAt === Infinity) failures.delete(id);
      refusals.dismiss();
      changed();
    },

    rewind(): void {
      chainsBegun++;
      db.exec('DELETE FROM sink_cursors');
    },
  };
}
