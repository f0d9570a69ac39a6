import { receiptTrailers } from '../../workspaces/trailers.ts';
import type { Db } from '../store/open.ts';
import type { Witness } from './check.ts';

export async function witnessesIn(repo: string): Promise<(Witness & { agent: string | null })[]> {
  const trailers = await receiptTrailers(repo);
  return trailers.map(({ commit, ...trailer }) => ({ ...trailer, name: `commit ${commit.slice(0, 12)} in ${repo}` }));
}

/**
 * The commits that this data folder's agents landed under the present chain.
 * A repository also holds those of colleagues, which name other ledgers. One that has moved cannot testify.
 */
export async function ownWitnesses(db: Db | null): Promise<{ witnesses: Witness[]; unread: string[] }> {
  const [witnesses, unread]: [Witness[], string[]] = [[], []];
  if (!db) return { witnesses, unread };
  const own = db.prepare(
    'SELECT 1 FROM agents WHERE id = :agent AND NOT EXISTS (SELECT 1 FROM retired_hashes WHERE hash = :hash)',
  );
  for (const repo of db.prepare<[], string>('SELECT DISTINCT repo FROM agents').pluck().all()) {
    const found = await witnessesIn(repo).catch(() => void unread.push(repo));
    witnesses.push(...(found ?? []).filter((witness) => own.get(witness)));
  }
  return { witnesses, unread };
}
