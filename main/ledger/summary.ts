import { setImmediate } from 'node:timers/promises';
import type { AgentSummary } from '../../protocol/receipts.ts';
import { type Verdict, verdicts } from '../../protocol/verdict.ts';
import type { Db } from '../store/open.ts';
import { headOf, seqAt } from './rows.ts';

const slices = 48;
const rowsAtOnce = 1000;

type Group = Pick<AgentSummary, 'agent' | 'landed' | 'first' | 'last'> & {
  verdict: Verdict;
  slice: number;
  count: number;
};

/** What each agent did since a time, the most recent first. Reads in steps, so that actions pass between them. */
export async function summarize(db: Db, since: string, signal: AbortSignal): Promise<AgentSummary[]> {
  const start = Date.parse(since);
  const width = Math.max(1, Date.now() - start) / slices;
  const nameOf = db.prepare<[string], string>('SELECT name FROM agents WHERE id = ?').pluck();
  const groups = db.prepare<[object], Group>(
    `SELECT agent, decision AS verdict, count(*) AS count, min(ts) AS first, max(ts) AS last,
       max(0, min(${slices - 1}, CAST((unixepoch(ts, 'subsec') * 1000 - :start) / :width AS INTEGER))) AS slice,
       count(*) FILTER (WHERE kind = 'change.land' AND commit_id IS NOT NULL AND body ->> 'outcome' = 'ok') AS landed
     FROM receipts WHERE seq >= :from AND seq < :from + ${rowsAtOnce} AND agent <> 'canary' GROUP BY agent, verdict, slice`,
  );
  const blank = ({ agent, first, last }: Group): AgentSummary => ({
    agent,
    name: nameOf.get(agent) ?? agent,
    verdicts: { allow: 0, warn: 0, redact: 0, escalate: 0, deny: 0 },
    landed: 0,
    first,
    last,
    timeline: Array.from({ length: slices }, (_, slice) => ({
      ts: new Date(start + slice * width).toISOString(),
      count: 0,
      strictest: null,
    })),
  });

  const summaries = new Map<string, AgentSummary>();
  const end = headOf(db).seq;
  for (let from = seqAt(db, since); from <= end; from += rowsAtOnce) {
    for (const group of groups.all({ start, width, from })) {
      summaries.set(group.agent, add(summaries.get(group.agent) ?? blank(group), group));
    }
    await setImmediate(null, { signal });
  }
  return [...summaries.values()].sort((a, b) => b.last.localeCompare(a.last));
}

function add(summary: AgentSummary, group: Group): AgentSummary {
  summary.verdicts[group.verdict] += group.count;
  summary.landed += group.landed;
  if (group.first < summary.first) summary.first = group.first;
  if (group.last > summary.last) summary.last = group.last;
  const slice = summary.timeline[group.slice];
  if (slice) {
    slice.count += group.count;
    slice.strictest = verdicts.findLast((verdict) => verdict === group.verdict || verdict === slice.strictest) ?? null;
  }
  return summary;
}
