import { Dot, Hourglass, MessageSquare } from 'lucide-react';
import { useState } from 'react';
import { mostLines, type StoryLine, type Turn } from '../../protocol/story.ts';
import { VisibleText } from '../diff/visible-text.tsx';
import { iconOf } from '../queue/kinds.ts';
import { navigate, useNavigation } from '../state/navigation.ts';
import { useRead } from '../state/query.ts';
import { Badge } from '../ui/badge.tsx';
import { plural } from '../ui/format.ts';
import { actOf } from './checker-acts.ts';
import { fateOf, isWait } from './fate.ts';
import { personOf, showEvidence } from './show-evidence.ts';
import { formatTime } from './times.ts';

/** A story is folded anew at each reading, so it is not read again for each new receipt. */
export const storyRefreshMs = 2000;

export function TurnCard({ turn: short }: { turn: Turn }) {
  const [whole, setWhole] = useState(false);
  const { seq, ts, agent, name, prompt } = short;
  const all = { agent, before: seq + 1, limit: 1, lines: mostLines };
  const long = useRead('evidence.story', whole ? all : null, [], 5 * storyRefreshMs).data?.turns[0];
  const { lines, omitted, modelCalls } = long ?? short;
  const counts = [plural(lines.length + omitted, 'step'), modelCalls > 0 && plural(modelCalls, 'model call')];
  return (
    <li className="card turn" aria-label={`Turn of ${name}`}>
      <header className="row">
        <button type="button" className="truncate" title="Show only this agent" onClick={() => showEvidence({ agent })}>
          <strong>{name}</strong>
        </button>
        <span className="grow muted numeric">{formatTime(ts)}</span>
        <span className="muted small">{counts.filter(Boolean).join(' · ')}</span>
      </header>
      {prompt && (
        <button type="button" className="turn-prompt" data-receipt={seq} onClick={() => navigate({ receipt: seq })}>
          <MessageSquare className="muted" />
          <span className="prose clamped">
            {prompt.text === null ? <i className="muted">Prompt purged</i> : <VisibleText text={prompt.text} />}
          </span>
        </button>
      )}
      {omitted > 0 && (
        <button
          type="button"
          className="text-link turn-more"
          onClick={() => (long ? showEvidence({ agent, since: ts }) : setWhole(true))}
        >
          {long ? `${plural(omitted, 'more step')} in the receipts` : `Show ${plural(omitted, 'more step')}`}
        </button>
      )}
      {lines.map((line) => (
        <Line key={line.receipt.seq} line={line} />
      ))}
    </li>
  );
}

function Line({ line }: { line: StoryLine }) {
  const { receipt } = line;
  const { seq, kind, identity, details, decision } = receipt;
  const selected = useNavigation((place) => place.receipt === seq);
  const fate = fateOf(line);
  const Icon = iconOf(kind) ?? (isWait(receipt) ? Hourglass : Dot);
  const standsOut = decision !== 'allow' && fate?.tone !== 'neutral';
  return (
    <button
      type="button"
      className="turn-line"
      data-receipt={seq}
      data-tone={standsOut ? fate?.tone : undefined}
      aria-current={selected}
      onClick={() => navigate({ receipt: seq })}
    >
      <Icon className={standsOut ? 'toned' : 'muted'} />
      <span className={kind === 'shell' && details ? 'truncate mono' : 'truncate'}>
        {identity.startsWith('checker:') && <span className="muted">{personOf(identity)}: </span>}
        <VisibleText text={details?.summary ?? `${actOf(receipt) ?? kind ?? receipt.reason} (details purged)`} />
      </span>
      {fate?.tone === 'neutral' ? (
        <span className="muted small">{fate.label}</span>
      ) : (
        fate && <Badge tone={fate.tone}>{fate.label}</Badge>
      )}
      {fate?.why && (
        <span className="turn-why muted truncate">
          <VisibleText text={fate.why.split('\n', 1)[0] ?? ''} />
        </span>
      )}
    </button>
  );
}
