import { Link2, Link2Off } from 'lucide-react';
import { useState } from 'react';
import type { Report } from '../../protocol/memory.ts';
import { VisibleText } from '../diff/visible-text.tsx';
import { type Citation, Citations } from '../memory/citations.tsx';
import { Badge } from '../ui/badge.tsx';
import { SourceDialog } from './source-dialog.tsx';
import './report.css';

interface Props {
  agent: string;
  report: Report;
  /** Shows a cited line in the diff, or answers false when the diff does not hold it. */
  showLine?(path: string, line: number): boolean;
}

export function Claims({ agent, report, showLine }: Props) {
  const [cited, setCited] = useState<Citation | null>(null);
  const open = (citation: Citation) => showLine?.(citation.path, citation.line) || setCited(citation);
  return (
    <div className="report">
      {!report.filed && <p className="muted">The agent filed no report. This is its last message.</p>}
      <ul>
        {report.claims.map(({ text, grounding, sources }, index) => (
          <li key={index}>
            <Badge
              tone={grounding === 'GROUNDED' ? 'allow' : 'deny'}
              icon={grounding === 'GROUNDED' ? Link2 : Link2Off}
            >
              {grounding}
            </Badge>
            <p className="prose">
              <VisibleText text={text} />
            </p>
            <Citations sources={sources} openLine={open} />
          </li>
        ))}
      </ul>
      <p className="muted grounding-note">Grounded means that the source exists, not that the claim follows from it.</p>
      {cited && <SourceDialog agent={agent} tree={report.snapshot} citation={cited} onClose={() => setCited(null)} />}
    </div>
  );
}
