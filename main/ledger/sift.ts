import Database from 'better-sqlite3';
import type { Evidence } from '../../protocol/receipts.ts';
import type { Db } from '../store/open.ts';
import { indexedWords } from './search.ts';

/** Those of `receipts` that a query of the search index would find, in the same order. */
function matchesAmong(receipts: Evidence[], match: string): Evidence[] {
  const index = new Database(':memory:');
  try {
    index.exec("CREATE VIRTUAL TABLE few USING fts5 (words, content = ''); BEGIN");
    const add = index.prepare('INSERT INTO few (rowid, words) VALUES (?, ?)');
    for (const each of receipts) if (each.details) add.run(each.seq, indexedWords(each, each.details));
    const found = new Set(index.prepare<[string], number>('SELECT rowid FROM few(?)').pluck().all(match));
    return receipts.filter(({ seq }) => found.has(seq));
  } finally {
    index.close();
  }
}

const candidatesAt = { once: 1000, most: 10_000 };

interface Sieve {
  candidates(past: number | undefined, count: number): number[];
  get(seq: number): Evidence | null;
  match: string;
  letters: string;
  limit: number;
}

/**
 * For the start of a word, FTS5 merges every row that has it before it gives the first. That is slow only where
 * many have it, and then it is quick to read the next candidates instead. Gives null once too few of them match.
 */
export function sift(db: Db, { candidates, get, match, letters, limit }: Sieve): Evidence[] | null {
  // Outside ASCII, the index folds letters that LIKE does not.
  const likely = db
    .prepare<[string, string], number>(
      `SELECT seq FROM json_each(?) CROSS JOIN details ON seq = value
       WHERE body LIKE ? OR length(body) <> octet_length(body) ORDER BY key`,
    )
    .pluck();
  const found: Evidence[] = [];
  let [read, tried] = [0, 0];
  for (let past: number | undefined; read < candidatesAt.most; read += candidatesAt.once) {
    const batch = candidates(past, candidatesAt.once);
    for (const left = likely.all(JSON.stringify(batch), `%${letters}%`); left.length > 0; ) {
      const some = left.splice(0, 100).flatMap((seq) => get(seq) ?? []);
      found.push(...matchesAmong(some, match));
      tried += some.length;
      if (found.length >= limit) return found.slice(0, limit);
      if (tried >= 100 && found.length < tried / 5) return null;
    }
    if (batch.length < candidatesAt.once) return found;
    past = batch.at(-1);
  }
  return null;
}
