import { ChevronDown, ChevronRight, GitMerge } from 'lucide-react';
import { useState } from 'react';
import type { AgentSummary } from '../../protocol/receipts.ts';
import { needsChecker } from '../../protocol/states.ts';
import { verdicts } from '../../protocol/verdict.ts';
import { useAgents, useQueue, useRead } from '../state/query.ts';
import { Select } from '../ui/fields.tsx';
import { formatCount, formatShort, plural } from '../ui/format.ts';
import { verdictIcons } from '../ui/verdict-mark.tsx';
import { showEvidence } from './show-evidence.ts';
import { formatTime, hoursAgo, spans } from './times.ts';
import { useAway } from './use-away.ts';
import './away-summary.css';

/** A summary reads every receipt in its span, so it is not read again for each new one. */
const refreshMs = 5000;

export function AwaySummary() {
  const left = useAway();
  const [open, setOpen] = useState(true);
  const [span, setSpan] = useState<{ hours: number; since: string } | null>(null);
  const [firstLaunch] = (useAgents().data ?? []).map((agent) => agent.createdAt).sort();
  const since = span?.since ?? (firstLaunch && new Date(Math.max(left, Date.parse(firstLaunch) || 0)).toISOString());
  const { data, error } = useRead('evidence.summary', open && since ? { since } : null, [], refreshMs);
  const waiting = useQueue().data?.filter(needsChecker).length ?? 0;
  if (!since) return null;
  const busiest = Math.max(...(data ?? []).flatMap(({ timeline }) => timeline.map(({ count }) => count)));

  return (
    <section className="away" aria-label="Summary">
      <div className="row">
        <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown className="muted" /> : <ChevronRight className="muted" />}
          <strong>{span ? 'What happened' : 'While you were away'}</strong>
        </button>
        <span className="grow muted truncate">
          {error ??
            (data && `${sentenceOf(data)}${waiting > 0 ? ` ${plural(waiting, 'waits', 'wait')} for you.` : ''}`)}
        </span>
        {open && (
          <Select
            aria-label="Span of the summary"
            value={span?.hours ?? 0}
            onChange={({ target: { value } }) =>
              setSpan(Number(value) ? { hours: Number(value), since: hoursAgo(Number(value)) } : null)
            }
          >
            <option value={0}>{span ? 'Since I last looked' : `Since ${formatTime(since)}`}</option>
            {spans.map(({ hours, label }) => (
              <option key={hours} value={hours}>
                {label}
              </option>
            ))}
          </Select>
        )}
      </div>
      {data && data.length > 0 && (
        <ul>
          {data
            .toSorted((a, b) => a.name.localeCompare(b.name))
            .map((summary) => (
              <AgentRow key={summary.agent} summary={summary} since={since} busiest={busiest} />
            ))}
        </ul>
      )}
    </section>
  );
}

function sentenceOf(summaries: AgentSummary[]): string {
  if (summaries.length === 0) return 'No agent did anything.';
  const total = (count: (summary: AgentSummary) => number) => summaries.reduce((sum, each) => sum + count(each), 0);
  const shipped = plural(
    total((each) => each.landed),
    'diff',
  );
  const held = formatCount(total((each) => each.verdicts.escalate));
  const voided = total((each) => each.voided);
  return `${plural(summaries.length, 'agent')} worked: ${shipped} shipped, ${held} escalated, ${formatCount(total((each) => each.verdicts.deny))} denied${voided > 0 ? `, ${formatCount(voided)} void` : ''}.`;
}

function AgentRow({ summary, since, busiest }: { summary: AgentSummary; since: string; busiest: number }) {
  const { agent, name, timeline, landed } = summary;
  return (
    <li>
      <button type="button" className="truncate" onClick={() => showEvidence({ agent })}>
        {name}
      </button>
      {/* The pointer's way to a moment. The time filter is the keyboard's. */}
      <div className="timeline" aria-hidden>
        {timeline.map(({ ts, count, strictest }, slice) => (
          <span
            key={ts}
            data-tone={strictest ?? undefined}
            title={`${formatTime(ts, { seconds: true })}: ${plural(count, 'receipt')}`}
            style={{ backgroundSize: `100% ${20 + 80 * Math.sqrt(count / busiest)}%` }}
            onPointerUp={() => count > 0 && showEvidence({ agent, since: ts, until: timeline[slice + 1]?.ts })}
          />
        ))}
      </div>
      {verdicts.map((verdict) => {
        const [count, Icon] = [summary.verdicts[verdict], verdictIcons[verdict]];
        if (count === 0) return <span key={verdict} />;
        const label = `${name}: ${formatCount(count)} ${verdict}`;
        return (
          <button
            key={verdict}
            type="button"
            className="verdict"
            data-tone={verdict}
            title={label}
            aria-label={label}
            onClick={() => showEvidence({ agent, verdict, since })}
          >
            <Icon />
            {formatShort(count)}
          </button>
        );
      })}
      <span className="verdict" data-tone="accent" title="Landed or pushed">
        {landed > 0 && (
          <>
            <GitMerge />
            {landed} shipped
          </>
        )}
      </span>
    </li>
  );
}
