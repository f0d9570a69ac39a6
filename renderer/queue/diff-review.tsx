import { useEffect, useState } from 'react';
import type { ApprovalDetail } from '../../protocol/approvals.ts';
import type { Change } from '../../protocol/diff.ts';
import { DiffPane } from '../diff/diff-pane.tsx';
import { useDiff } from '../diff/use-diff.ts';
import type { Reading } from '../diff/use-reading.ts';
import { useCommands } from '../state/commands.ts';
import { Segmented } from '../ui/fields.tsx';
import { Failure, Loading } from '../ui/placeholder.tsx';
import { CommentPlace } from './reject-dialog.tsx';
import { Claims } from './report.tsx';

interface Props {
  approval: ApprovalDetail;
  change: Change;
  onShown(shown: boolean): void;
}

export function DiffReview({ approval, change, onShown }: Props) {
  const { agentId: agent, report, lastRound } = approval;
  const [scope, setScope] = useState<'all' | 'since'>('all');
  const whole = useDiff({ agent, from: change.from, to: change.to });
  const since = useDiff(scope === 'since' && lastRound ? { agent, from: lastRound.to, to: change.to } : null);
  const { data, error, reload } = scope === 'all' ? whole : since;
  const shown = Boolean(whole.data?.complete && data?.complete);
  useEffect(() => onShown(shown), [shown, onShown]);
  const toggleScope = () => setScope(scope === 'all' ? 'since' : 'all');
  useCommands('Diff', [
    { title: 'All changes, or since the last round', keys: 'd', disabled: !lastRound, run: toggleScope },
  ]);

  if (error)
    return <Failure title="Can't show this diff" error={error} retry={scope === 'all' ? reload : toggleScope} />;
  if (!data) return <Loading label="Loading the diff" />;

  const tools = lastRound && (
    <Segmented<typeof scope>
      label="Changes shown"
      value={scope}
      options={[
        { value: 'all', label: 'All' },
        { value: 'since', label: 'Since last round' },
      ]}
      onChange={setScope}
    />
  );
  const beside = (reading: Reading) => (
    <>
      {report && (
        <details className="panel-section" open>
          <summary>Report</summary>
          <Claims
            agent={agent}
            report={report}
            showLine={report.snapshot === change.to ? reading.showLine : undefined}
          />
        </details>
      )}
      {lastRound && <LastRound round={lastRound} reading={reading} />}
    </>
  );
  const commentable = approval.state !== 'pending' ? 'none' : scope === 'since' ? 'new' : 'both';
  return <DiffPane key={scope} diff={data} commentable={commentable} tools={tools} beside={beside} />;
}

function LastRound({ round, reading }: { round: NonNullable<ApprovalDetail['lastRound']>; reading: Reading }) {
  if (!round.reason && round.comments.length === 0) return null;
  return (
    <details className="panel-section" open>
      <summary>You asked last round</summary>
      <div className="stack">
        {round.reason && <p className="prose">{round.reason}</p>}
        {round.comments.map((comment) => (
          <div key={JSON.stringify(comment)}>
            <button
              type="button"
              className="text-link truncate"
              disabled={!reading.has(comment.path)}
              onClick={() => reading.goTo(comment.path)}
            >
              <CommentPlace comment={comment} />
            </button>
            <p className="prose">{comment.text}</p>
          </div>
        ))}
      </div>
    </details>
  );
}
