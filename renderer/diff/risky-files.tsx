import { TriangleAlert } from 'lucide-react';
import { useMemo } from 'react';
import { formatCount } from '../ui/format.ts';
import { risks } from './file-facts.ts';
import type { ShownFile } from './parse-diff.ts';
import { VisibleText } from './visible-text.tsx';

const named = 3;
const binary = { label: 'Binary', why: 'It lands like any other file, but its content cannot be shown.' };

const warningsOf = (file: ShownFile) => [
  ...file.risks.map((risk) => risks[risk]),
  ...(file.binary && file.newBlob && file.newBlob !== file.oldBlob ? [binary] : []),
];

export function RiskyFiles({ files, goTo }: { files: ShownFile[]; goTo(path: string): void }) {
  const groups = useMemo(() => {
    const found = files.flatMap((file) => warningsOf(file).map((warning) => ({ warning, path: file.path })));
    return [...Map.groupBy(found, ({ warning }) => warning)];
  }, [files]);
  if (groups.length === 0) return null;
  return (
    <details className="panel-section" open>
      <summary>Look closely</summary>
      <ul className="risky-files">
        {groups.map(([{ label, why }, found]) => (
          <li key={label}>
            <strong className="row toned" data-tone="warn">
              <TriangleAlert />
              {label}
            </strong>
            <p className="muted">{why}</p>
            {found.slice(0, named).map(({ path }) => (
              <button key={path} type="button" className="text-link truncate" title={path} onClick={() => goTo(path)}>
                <VisibleText text={path} />
              </button>
            ))}
            {found.length > named && <p className="muted">and {formatCount(found.length - named)} more</p>}
          </li>
        ))}
      </ul>
    </details>
  );
}
