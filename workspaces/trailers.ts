import { splitNul, userGit } from './git.ts';

export interface ReceiptTrailer {
  commit: string;
  seq: number;
  hash: string;
  /** The maker's id, which tells this Belay's commits from a colleague's. */
  agent: string | null;
}

async function commitsSaying(repo: string, text: string, revisions: string[]) {
  const flags = ['-z', '--no-show-signature', '--format=%H%n%B', '--fixed-strings', `--grep=${text}`];
  return splitNul(await userGit(repo)(['log', ...flags, ...revisions, '--'])).map((entry) => {
    const [commit = '', ...lines] = entry.split('\n');
    return { commit, lines };
  });
}

/** The receipts that landed commits witness. An agent writes its own commits and the start of a message, so those never count. */
export async function receiptTrailers(repo: string): Promise<ReceiptTrailer[]> {
  const commits = await commitsSaying(repo, 'Belay-Receipt: ', ['--exclude=belay/*', '--branches']);
  return commits.flatMap(({ commit, lines }) => {
    const last = lines.findLast((line) => line.startsWith('Belay-Receipt: ')) ?? '';
    const [, seq, hash] = /^Belay-Receipt: (\d+):([0-9a-f]{64})\s*$/.exec(last) ?? [];
    const maker = lines.findLast((line) => line.startsWith('Belay-Maker: ')) ?? '';
    const agent = /\(agent:(\w+)\)\s*$/.exec(maker)?.[1] ?? null;
    return hash ? [{ commit, seq: Number(seq), hash, agent }] : [];
  });
}

/** The first commit up to `tip` whose message has this line. */
export async function findByTrailer(repo: string, tip: string, line: string): Promise<string | null> {
  const commits = await commitsSaying(repo, line, [tip]);
  return commits.findLast(({ lines }) => lines.includes(line))?.commit ?? null;
}
