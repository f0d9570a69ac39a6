import type { Details, EvidenceFilter, Receipt } from '../../protocol/receipts.ts';
import type { Db } from '../store/open.ts';

type Facet = Pick<EvidenceFilter, 'agent' | 'verdict' | 'point' | 'rule'>;

/**
 * The filters are indexed as words too, so FTS5 intersects them with a search and skips what cannot match.
 * A private-use character keeps them apart from what people type, and hex keeps each one word.
 */
const tags = ({ agent, verdict, point, rule }: Facet): string[] =>
  [agent, verdict, point, rule].flatMap((value, index) =>
    value === undefined ? [] : `\ue000${index}${Buffer.from(value).toString('hex')}`,
  );

const texts = (value: unknown): string[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(texts) : [String(value ?? '')];

export function indexedWords(receipt: Receipt, details: Details): string {
  const agent = receipt.identity.startsWith('agent:') ? receipt.identity.slice('agent:'.length) : receipt.agent;
  const facet = { agent, verdict: receipt.decision, point: receipt.point, rule: receipt.reason };
  return [...new Set(texts(details))].join('\n').replaceAll('\ue000', ' ').concat(' ', tags(facet).join(' '));
}

const quoted = (word: string) => `"${word.replaceAll('"', '""')}"`;

/** Details name a commit by this many characters. */
const shortId = 12;

interface Search {
  /** Null if there is no word to look for. */
  match: string | null;
  /** Set if some word is the start of a great many. */
  common?: {
    /** The query without those, or null if no word is left. */
    wider: string | null;
    /** Letters that any match in plain ASCII must hold. */
    letters: string;
  };
}

/** The index is quick for the start of fewer words than this. */
export const siftingFrom = 10_000;

const lastToken = (phrase: string) =>
  phrase
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.at(-1) ?? '';

/** It decides only how a search is done, so it need not fold letters exactly as the index does. */
function isCommonStart(db: Db, phrase: string): boolean {
  if (!phrase.endsWith('*')) return false;
  db.exec("CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_words USING fts5vocab (main, details_search, 'instance')");
  const start = lastToken(phrase);
  const past = db.prepare('SELECT 1 FROM temp.indexed_words WHERE term >= ? AND term <= ? LIMIT 1 OFFSET ?');
  return past.get(start, `${start}\u{10ffff}`, siftingFrom - 1) !== undefined;
}

/** Every word must occur. One that ends in `*`, or that is nowhere a whole word, matches the start of words. */
export function searchQuery(db: Db, search: string, facet: Facet & Pick<EvidenceFilter, 'exceptRule'>): Search {
  const words = search.split(/[\s\0]+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length === 0) return { match: null };
  const occurs = db.prepare('SELECT 1 FROM details_search(?) LIMIT 1');
  const phrases = words.map((word) => {
    if (word.length > shortId && /^[0-9a-f]+$/i.test(word))
      return `(${quoted(word)}* OR ${quoted(word.slice(0, shortId))})`;
    return quoted(word) + (word.endsWith('*') || !occurs.get(quoted(word)) ? '*' : '');
  });
  const except = tags({ rule: facet.exceptRule }).map((tag) => ` NOT ${quoted(tag)}`);
  const allOf = (some: string[]) => `(${[...some, ...tags(facet).map(quoted)].join(' AND ')})${except.join('')}`;
  const common = phrases.filter((phrase) => isCommonStart(db, phrase));
  if (common.length === 0) return { match: allOf(phrases) };
  const rest = phrases.filter((phrase) => !common.includes(phrase));
  const letters = lastToken(common.find((phrase) => /^[ -~]+$/.test(phrase)) ?? '');
  return { match: allOf(phrases), common: { wider: rest.length > 0 ? allOf(rest) : null, letters } };
}
