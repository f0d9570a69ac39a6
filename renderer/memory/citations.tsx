import { Check, X } from 'lucide-react';
import type { CheckedSource } from '../../protocol/memory.ts';
import { VisibleText } from '../diff/visible-text.tsx';
import { showReceipt } from '../evidence/show-evidence.ts';
import { navigate } from '../state/navigation.ts';
import './citations.css';

export interface Citation {
  path: string;
  line: number;
  quote: string;
}

interface Props {
  sources: CheckedSource[];
  /** Without it there is no snapshot to open a line in, so the quote itself is shown. */
  openLine?(citation: Citation): void;
}

function linkOf({ source, line }: CheckedSource, openLine: Props['openLine']) {
  if ('receipt' in source) return { label: `Receipt ${source.receipt}`, open: () => showReceipt(source.receipt) };
  if ('memory' in source)
    return { label: `Note ${source.memory}`, open: () => navigate({ view: 'memory', memory: source.memory }) };
  const open = line && openLine ? () => openLine({ ...source, line }) : undefined;
  return { label: line ? `${source.path}:${line}` : source.path, quote: source.quote, open };
}

export function Citations({ sources, openLine }: Props) {
  if (sources.length === 0) return null;
  return (
    <ul className="citations" aria-label="Sources">
      {sources.map((checked, index) => {
        const { label, quote, open } = linkOf(checked, openLine);
        const Mark = checked.ok ? Check : X;
        return (
          <li key={index}>
            <Mark
              className="toned"
              data-tone={checked.ok ? 'allow' : 'deny'}
              aria-label={checked.ok ? 'checks out' : 'does not check out'}
            />
            {open ? (
              <button type="button" className="text-link" title={quote?.slice(0, 500)} onClick={open}>
                <VisibleText text={label} />
              </button>
            ) : (
              <span>
                <VisibleText text={label} />
              </span>
            )}
            {quote && !open && (
              <code className="muted prose clamped">
                <VisibleText text={quote.slice(0, 500)} />
              </code>
            )}
            {checked.problem && (
              <span className="toned" data-tone="deny">
                <VisibleText text={checked.problem} />
              </span>
            )}
          </li>
        );
      })}
    </ul>
  );
}
