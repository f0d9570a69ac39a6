import { MultiFileDiff, WorkerPoolContext } from '@pierre/diffs/react';
import { useMemo, useState } from 'react';
import { codeStyle, highlighterPool } from './code-style.ts';
import { shownText } from './parse-diff.ts';
import './diff.css';

const options = { ...codeStyle, diffStyle: 'unified', disableFileHeader: true } as const;

/** Two versions of one small file that is in no workspace. */
export function TextDiff({ name, before, after }: { name: string; before: string; after: string }) {
  const [pool] = useState(highlighterPool);
  const oldFile = useMemo(() => ({ name, contents: shownText(before, false) }), [name, before]);
  const newFile = useMemo(() => ({ name, contents: shownText(after, false) }), [name, after]);
  return (
    <WorkerPoolContext value={pool}>
      <div className="card text-diff">
        <MultiFileDiff oldFile={oldFile} newFile={newFile} options={options} />
      </div>
    </WorkerPoolContext>
  );
}
