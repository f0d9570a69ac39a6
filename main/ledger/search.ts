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

/** Every word must occur. One that ends in `*`, or that is nowhere a whole word, matches the start of words. */
export function searchQuery(db: Db, search: string, facet: Facet): string | null {
  const words = search.split(/[\s\0]+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length === 0) return null;
  const occurs = db.prepare('SELECT 1 FROM details_search(?) LIMIT 1');
  const phrases = words.map((word) => quoted(word) + (word.endsWith('*') || !occurs.get(quoted(word)) ? '*' : ''));
  return [...phrases, ...tags(facet).map(quoted)].join(' AND ');
}
