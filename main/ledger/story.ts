import { setImmediate } from 'node:timers/promises';
import type { Evidence } from '../../protocol/receipts.ts';
import type { Story, StoryFilter, StoryLine, Turn } from '../../protocol/story.ts';
import type { Db } from '../store/open.ts';
import type { Queries } from './queries.ts';

const fewestStandouts = 50;
/** A provider that keeps failing must not push denials out of sight. */
const fewestWaits = 10;
const textLimit = 600;

type Facet = { facet: string; decision: string; reason: string | null; kind: string | null };
type Span = { seq: number; agent: string; next: number | null };

/** Receipts that only say how an earlier one went on. */
const isSequel = (reason: string) => /^(approval\.|outcome\.|stall\.over$|line\.(joined|withdrawn))/.test(reason);
const frames = ['prompt', 'session.start', 'session.end', 'tool.result', 'model.response'];

function roleOf({ decision, reason, kind }: Facet): 'model' | 'wait' | 'standout' | 'ordinary' | 'folded' {
  if (isSequel(reason ?? '')) return 'folded';
  if (reason?.startsWith('stall.')) return 'wait';
  // Once a secret is in a conversation, it is redacted from every call.
  const passed = decision === 'allow' || decision === 'redact';
  if (kind === 'model.request' && passed) return 'model';
  if (passed && (frames.includes(kind ?? '') || reason === 'gate.passed' || reason === 'diff.proposed'))
    return 'folded';
  return decision === 'allow' ? 'ordinary' : 'standout';
}

const brief = ({ details, ...receipt }: Evidence): Evidence => ({
  ...receipt,
  details: details && { summary: details.summary, note: details.note?.slice(0, textLimit) },
});

function promptOf({ kind, details }: Evidence): Turn['prompt'] {
  const text = details?.action?.args.text ?? details?.summary;
  return kind === 'prompt' ? { text: typeof text === 'string' ? text.slice(0, textLimit) : null } : null;
}

/** Folds receipts into turns. Each is a few seeks, however long it was, and actions pass between them. */
export function openStory(db: Db, { get, find }: Pick<Queries, 'get' | 'find'>, signal: AbortSignal) {
  const spansWhere = (condition: string) =>
    db.prepare<[object], Span>(
      `SELECT seq, agent, (SELECT min(seq) FROM turns WHERE agent = t.agent AND seq > t.seq) AS next
       FROM turns t WHERE ${condition} AND seq < :before ORDER BY seq DESC LIMIT :limit + 1`,
    );
  const ofAll = spansWhere("agent <> 'canary'");
  const ofOne = spansWhere('agent = coalesce((SELECT id FROM agents WHERE name = :agent), :agent)');
  const facetsOf = db.prepare<[object], Facet>(
    "SELECT facet, decision, reason, kind FROM facets WHERE facet > :agent || ' ' AND facet < :agent || '!'",
  );
  const within = `FROM receipts WHERE facet IN (SELECT value FROM json_each(:facets)) AND seq >= :seq AND seq < :next`;
  const indexed = within.replace('receipts', 'receipts INDEXED BY receipts_by_facet');

  function lineOf(receipt: Evidence): StoryLine {
    const answers = receipt.decision === 'escalate' ? find({ approval: receipt.approval }) : [];
    const last = answers.findLast(({ reason }) => isSequel(reason) || reason === 'line.stepped-out');
    const [outcome] = find({ of: (last ?? receipt).seq });
    const sequel = (outcome ?? last) && get((outcome ?? last)?.seq ?? 0);
    const checker = answers.findLast(({ identity, reason }) => identity.startsWith('checker:') && isSequel(reason));
    return { receipt: brief(receipt), sequel: sequel ? brief(sequel) : null, checker: checker?.identity ?? null };
  }

  return async ({ agent, before = 2 ** 53, limit, lines }: StoryFilter): Promise<Story> => {
    // Prepared here, so that a database whose index was dropped still opens.
    const counting = db.prepare<[object], number>(`SELECT count(*) ${indexed}`).pluck();
    const listing = db.prepare<[object], number>(`SELECT seq ${indexed} ORDER BY seq DESC LIMIT :most`).pluck();

    function turnOf({ seq, agent, next }: Span): Turn[] {
      const first = get(seq);
      if (!first) return [];
      const facets = Object.groupBy(facetsOf.all({ agent }), roleOf);
      const range = (role: keyof typeof facets) => ({
        facets: JSON.stringify((facets[role] ?? []).map(({ facet }) => facet)),
        seq,
        next: next ?? 2 ** 53,
      });
      const count = (role: keyof typeof facets) => counting.get(range(role)) ?? 0;
      const shown = [
        ...listing.all({ ...range('ordinary'), most: lines }),
        ...listing.all({ ...range('wait'), most: Math.max(lines, fewestWaits) }),
        ...listing.all({ ...range('standout'), most: Math.max(lines, fewestStandouts) }),
      ];
      const prompt = promptOf(first);
      // A launch that led straight to a prompt is no turn of its own.
      if (!prompt && next && shown.length === 1 && first.reason === 'agent.launched') return [];
      const receipts = shown.sort((a, b) => a - b).flatMap((each) => get(each) ?? []);
      const omitted = count('ordinary') + count('wait') + count('standout') - shown.length;
      const about = { seq, ts: first.ts, agent, name: first.agentName ?? agent };
      return [{ ...about, prompt, modelCalls: count('model'), lines: receipts.map(lineOf), omitted }];
    }

    const spans = (agent === undefined ? ofAll : ofOne).all({ agent, before, limit });
    const turns: Turn[] = [];
    for (const span of spans.slice(0, limit)) {
      turns.push(...turnOf(span));
      await setImmediate(null, { signal });
    }
    return { turns, older: spans.length > limit ? (spans[limit - 1]?.seq ?? null) : null };
  };
}
