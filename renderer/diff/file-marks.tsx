import type { DiffFile } from '../../protocol/diff.ts';
import { formatCount } from '../ui/format.ts';

const tones = { added: 'allow', deleted: 'deny', modified: 'neutral', renamed: 'accent' } as const;

export function StatusLetter({ status }: { status: DiffFile['status'] }) {
  return (
    <span className="status-letter toned" data-tone={tones[status]} role="img" aria-label={status} title={status}>
      {status[0]?.toUpperCase()}
    </span>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="line-counts">
      {added > 0 && (
        <span className="toned" data-tone="allow">
          +{formatCount(added)}
        </span>
      )}
      {removed > 0 && (
        <span className="toned" data-tone="deny">
          −{formatCount(removed)}
        </span>
      )}
    </span>
  );
}
