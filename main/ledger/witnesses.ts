import { splitNul, userGit } from '../../workspaces/git.ts';
import { receiptTrailers } from '../../workspaces/trailers.ts';
import type { Db } from '../store/open.ts';
import type { Witness } from './check.ts';

/** The id in each commit's last Belay-Maker line, which is Belay's: an agent writes only the start of a message. */
async function makersOf(repo: string, commits: string[]): Promise<Map<string, string | undefined>> {
  const flags = ['-z', '--no-walk', '--no-show-signature', '--format=%H%n%B', '--stdin'];
  const entries = splitNul(await userGit(repo)(['log', ...flags], { input: commits.join('\n') }));
  const makerIn = (message: string) => [...message.matchAll(/^Belay-Maker: .*\(agent:(\w+)\)/gm)].at(-1)?.[1];
  return new Map(entries.map((entry) => [entry.slice(0, entry.indexOf('\n')), makerIn(entry)]));
}

export async function witnessesIn(repo: string): Promise<(Witness & { agent: string | null })[]> {
  const trailers = await receiptTrailers(repo);
  if (trailers.length === 0) return [];
  const makers = await makersOf(
    repo,
    trailers.map(({ commit }) => commit),
  );
  return trailers.map(({ commit, seq, hash }) => ({
    name: `commit ${commit.slice(0, 12)} in ${repo}`,
    seq,
    hash,
    agent: makers.get(commit) ?? null,
  }));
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
