import { setImmediate } from 'node:timers/promises';
import { Reply } from '../../protocol/actions.ts';
import { seqAt } from '../ledger/rows.ts';
import { digest } from '../store/fingerprint.ts';
import type { Db } from '../store/open.ts';
import { parseStored } from '../store/stored-json.ts';
import type { Action } from './action.ts';

export interface KeyRow {
  agent: string;
  key: string;
  digest: string;
  /** `released` and `performing` have no outcome yet. */
  state: 'waiting' | 'released' | 'performing' | 'done';
  receipt: number;
  approval: string | null;
  /** What a replay gets. */
  reply: Reply | null;
}

type KeyColumns = Omit<KeyRow, 'reply'> & { reply: string | null };
type KeyProgress = Pick<KeyRow, 'state' | 'receipt' | 'approval' | 'reply'>;

const keptMs = 7 * 24 * 60 * 60 * 1000;
const prunedAtOnce = 1000;

export type Reservations = ReturnType<typeof openReservations>;

/** The idempotency keys. */
export function openReservations(db: Db) {
  const select = db.prepare<[string, string], KeyColumns>('SELECT * FROM reservations WHERE agent = ? AND key = ?');
  const open = db.prepare<[], Omit<KeyRow, 'reply'>>(
    `SELECT agent, key, digest, state, receipt, approval FROM reservations WHERE state <> 'done'`,
  );
  const insert = db.prepare(
    'INSERT INTO reservations VALUES (@agent, @key, @digest, @state, @receipt, @approval, @reply)',
  );
  const advance = db.prepare(
    'UPDATE reservations SET state = @state, receipt = @receipt, reply = @reply WHERE approval = @approval',
  );
  const finish = db.prepare(
    `UPDATE reservations SET state = 'done', reply = coalesce(?, reply) WHERE agent = ? AND key = ?`,
  );
  const markReleased = db.prepare(
    `UPDATE reservations SET reply = json_set(reply, '$.proceed', json('false')) WHERE agent = ? AND key = ?`,
  );
  const remove = db.prepare('DELETE FROM reservations WHERE agent = ? AND key = ?');
  const forget = db.prepare('DELETE FROM reservations WHERE approval = ?');
  const finishReleased = db.prepare(
    `UPDATE reservations SET state = 'done' WHERE agent = ? AND state <> 'done' AND state = 'released'`,
  );
  const stored = (reply: Reply | null) => reply && JSON.stringify({ ...reply, args: undefined });
  /** By receipt: outcomes that the database refused at first. */
  const unwritten = new Map<number, string | null>();

  return {
    get(agent: string, key: string): KeyRow | undefined {
      const row = select.get(agent, key);
      const reply = row?.state === 'performing' ? unwritten.get(row.receipt) : row?.reply;
      return row && { ...row, reply: reply ? parseStored(Reply, reply, 'answer to this key') : null };
    },
    answerMeanwhile: (receipt: number, reply: Reply) => void unwritten.set(receipt, stored(reply)),
    withoutOutcome: () => open.all(),
    add({ maker, key, asked }: Action, progress: KeyProgress): void {
      insert.run({ agent: maker.id, key, digest: digest(asked), ...progress, reply: stored(progress.reply) });
    },
    /** Moves every key that waits on one approval. */
    advance: (progress: KeyProgress) => void advance.run({ ...progress, reply: stored(progress.reply) }),
    finish: (agent: string, key: string, reply: Reply | null = null) => void finish.run(stored(reply), agent, key),
    markReleased: (agent: string, key: string) => void markReleased.run(agent, key),
    remove: (agent: string, key: string) => void remove.run(agent, key),
    /** The approval ended with no decision, so its keys may ask again. */
    forget: (approval: string) => void forget.run(approval),
    /** A new chain counts from 1 again, so the old numbers would name other receipts. */
    forgetReceipts(): void {
      db.exec('UPDATE reservations SET receipt = 0');
      unwritten.clear();
    },
    /** Forgets week-old keys whose actions are over and needed no yes. It goes in steps, so that actions pass between. */
    async prune(signal: AbortSignal, now = Date.now()): Promise<void> {
      const below = seqAt(db, new Date(now - keptMs).toISOString());
      const page = db.prepare<string[], Pick<KeyRow, 'agent' | 'key' | 'state' | 'receipt' | 'approval'>>(
        `SELECT agent, key, state, receipt, approval FROM reservations WHERE (agent, key) > (?, ?) LIMIT ${prunedAtOnce}`,
      );
      for (let after = below > 1 ? { agent: '', key: '' } : undefined; after && !signal.aborted; await setImmediate()) {
        const rows = page.all(after.agent, after.key);
        const spent = rows.filter(
          (row) => row.state === 'done' && !row.approval && row.receipt > 0 && row.receipt < below,
        );
        db.transaction(() => spent.map(({ agent, key }) => remove.run(agent, key)))();
        after = rows.at(-1);
      }
    },
    /** An agent need not report outcomes. Once it has ended, none will come. */
    finishReleased: (agent: string) => void finishReleased.run(agent),
  };
}
