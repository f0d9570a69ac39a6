import type { Evidence, EvidenceFilter, Receipt } from '../../protocol/receipts.ts';
import { Details } from '../../protocol/receipts.ts';
import type { Verdict } from '../../protocol/verdict.ts';
import type { Db } from '../store/open.ts';
import { tryStored } from '../store/stored-json.ts';
import { type ReceiptRow, receiptOf, seqAt } from './rows.ts';
import { searchQuery } from './search.ts';
import { sift } from './sift.ts';

type Filter = Partial<EvidenceFilter>;

const where = (conditions: Record<string, unknown>): string =>
  Object.keys(conditions)
    .filter((condition) => conditions[condition] !== undefined)
    .join(' AND ');

export type Queries = ReturnType<typeof openQueries>;

export function openQueries(db: Db) {
  const one = db.prepare<[number], ReceiptRow & { name: string | null; details: string | null }>(
    // A column that is computed from a body which is no longer JSON would fail the whole query.
    `SELECT seq, r.body, hash, iif(r.agent = 'canary', r.agent, a.name) AS name, d.body AS details
     FROM (SELECT seq, body, hash, iif(json_valid(body), agent, NULL) AS agent FROM receipts) r
     LEFT JOIN details d USING (seq) LEFT JOIN agents a ON a.id = r.agent WHERE seq = ?`,
  );
  const idOf = db.prepare<[string], string>('SELECT id FROM agents WHERE name = ?').pluck();

  function get(seq: number): Evidence | null {
    const row = one.get(seq);
    return row
      ? { ...receiptOf(row), agentName: row.name, details: (row.details && tryStored(Details, row.details)) || null }
      : null;
  }

  function list(filter: Filter): Evidence[] {
    const agent = filter.agent && (idOf.get(filter.agent) ?? filter.agent);
    const { match, common } = searchQuery(db, filter.search ?? '', { ...filter, agent });
    const from = Math.max((filter.after ?? 0) + 1, filter.since ? seqAt(db, filter.since) : 0);
    const below = Math.min(filter.before ?? 2 ** 53, filter.until ? seqAt(db, filter.until, '>') : 2 ** 53);
    const { after, limit = 100 } = filter;

    function page(match: string | null, past: number | undefined, limit: number): number[] {
      const [low, high] = after === undefined ? [from, past ?? below] : [past ? past + 1 : from, below];
      const rest = `n >= :low AND n < :high ORDER BY n ${after === undefined ? 'DESC' : 'ASC'} LIMIT :limit`;
      // FTS5 narrows by rowid only for integers, and a JavaScript number is bound as a float.
      return db
        .prepare<[object], number>(`${matching(filter, match)} AND ${rest}`)
        .pluck()
        .all({ ...filter, agent, match, low: BigInt(low), high: BigInt(high), limit });
    }
    const candidates = (past: number | undefined, count: number) => page(common?.wider ?? null, past, count);
    const sifted = match && common && sift(db, { candidates, get, match, letters: common.letters, limit });
    return sifted || page(match, undefined, limit).flatMap((seq) => get(seq) ?? []);
  }

  return {
    get,
    list,

    /** Oldest first. `commit` may be the start of an id. */
    find({ approval, commit, of }: { approval?: string; commit?: string; of?: number }): Receipt[] {
      const conditions = where({
        'approval = :approval': approval,
        "commit_id >= :commit AND commit_id < :commit || 'g'": commit,
        'of_seq = :of': of,
      });
      return db
        .prepare<[object], ReceiptRow>(
          `SELECT seq, body, hash FROM receipts WHERE ${conditions || 'false'} ORDER BY +seq`,
        )
        .all({ approval, commit: commit?.toLowerCase(), of })
        .map(receiptOf);
    },

    countsByRule: (): Map<string, number> =>
      new Map(db.prepare<[], [string, number]>('SELECT reason, sum(count) FROM facets GROUP BY reason').raw().all()),

    countsByKind: (agentId: string) =>
      db
        .prepare<[string], { kind: string; decision: Verdict; reason: string; count: number }>(
          'SELECT kind, decision, reason, count FROM facets WHERE agent = ? AND kind IS NOT NULL',
        )
        .all(agentId),
  };
}

/** Selects each matching seq as `n`, starting from the narrowest index that the filter allows. */
function matching(filter: Filter, match: string | null): string {
  const facet = where({
    'agent = :agent': filter.agent,
    'decision = :verdict': filter.verdict,
    'point = :point': filter.point,
    'reason = :rule': filter.rule,
    'reason <> :exceptRule': filter.exceptRule,
  });
  if (filter.approval !== undefined) {
    const found = match ? 'EXISTS (SELECT 1 FROM details_search(:match) WHERE rowid = seq)' : 'true';
    return `SELECT seq AS n FROM receipts INDEXED BY receipts_by_approval
      WHERE approval = :approval AND ${facet || 'true'} AND ${found}`;
  }
  if (match) return 'SELECT rowid AS n FROM details_search WHERE details_search MATCH :match';
  if (!facet) return 'SELECT seq AS n FROM receipts WHERE true';
  return `SELECT seq AS n FROM receipts INDEXED BY receipts_by_facet WHERE facet IN (SELECT facet FROM facets WHERE ${facet})`;
}
