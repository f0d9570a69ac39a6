import { ChevronDown, ChevronRight } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { Approval } from '../../protocol/approvals.ts';
import { VisibleText } from '../diff/visible-text.tsx';
import { Ago } from '../ui/ago.tsx';
import { wordingOf } from './kinds.ts';
import type { Selection } from './use-selection.ts';

export function QueueList({ selection }: { selection: Selection }) {
  const { groups, proposals, proposalsOpen } = selection;
  const rowsOf = (rows: Approval[]) =>
    rows.map((row) => <QueueRow key={row.id} row={row} selected={row.id === selection.id} select={selection.select} />);
  return (
    <nav className="queue-list" aria-label="Approvals">
      {groups.map(({ title, rows }) => (
        <section key={title}>
          <h2>{title}</h2>
          {rowsOf(rows)}
        </section>
      ))}
      {proposals.length > 0 && (
        <section className="queue-proposals">
          <button type="button" className="row" aria-expanded={proposalsOpen} onClick={selection.toggleProposals}>
            {proposalsOpen ? <ChevronDown /> : <ChevronRight />}
            Proposed by Belay ({proposals.length})
          </button>
          {proposalsOpen && rowsOf(proposals)}
        </section>
      )}
    </nav>
  );
}

function QueueRow({ row, selected, select }: { row: Approval; selected: boolean; select(id: string): void }) {
  const element = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (selected) element.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [selected]);
  const { icon: Icon } = wordingOf(row.kind);
  const tone = row.proposal ? 'neutral' : row.kind === 'host.run' ? 'deny' : row.change ? 'accent' : 'escalate';
  return (
    <button ref={element} type="button" className="queue-row" aria-current={selected} onClick={() => select(row.id)}>
      <Icon className="toned" data-tone={tone} />
      <strong className="truncate">{row.agent}</strong>
      <span className="muted small">
        <Ago time={row.createdAt} />
      </span>
      <span className="muted truncate">
        <VisibleText text={row.summary} />
      </span>
    </button>
  );
}
