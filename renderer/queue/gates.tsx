import { Check, CircleSlash, LoaderCircle, RotateCw, TriangleAlert, X } from 'lucide-react';
import { useState } from 'react';
import type { ApprovalDetail, GateResult } from '../../protocol/approvals.ts';
import { VisibleText } from '../diff/visible-text.tsx';
import { personOf } from '../evidence/show-evidence.ts';
import { useAttempt } from '../state/attempt.ts';
import { call } from '../state/bridge.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Textarea } from '../ui/fields.tsx';
import { Notice } from '../ui/notice.tsx';
import './gates.css';

const marks = {
  running: { icon: LoaderCircle, tone: 'neutral' },
  passed: { icon: Check, tone: 'allow' },
  stated: { icon: Check, tone: 'neutral' },
  failed: { icon: X, tone: 'deny' },
  'not stated': { icon: X, tone: 'deny' },
  crashed: { icon: TriangleAlert, tone: 'deny' },
  overridden: { icon: CircleSlash, tone: 'warn' },
};

const meanings = {
  evidence: 'An evidence gate: Belay checks for itself, on this exact snapshot.',
  declaration: 'A declaration gate: it proves only that the agent stated this, not that it is true.',
};

export const blocks = (gate: GateResult): boolean => gate.required && gate.state !== 'passed' && !gate.override;

function stateOf({ override, type, state }: GateResult): keyof typeof marks {
  if (override) return 'overridden';
  if (type === 'declaration' && state === 'passed') return 'stated';
  return type === 'declaration' && state === 'failed' ? 'not stated' : state;
}

export function Gates({ approval, editable }: { approval: ApprovalDetail; editable: boolean }) {
  const [opened, setOpened] = useState<string | null>(null);
  const shown = approval.gates.find((gate) => gate.name === opened);
  if (approval.gates.length === 0) return null;
  return (
    <fieldset className="gates" aria-label="Gates">
      {approval.gates.map((gate) => {
        const state = stateOf(gate);
        const { icon: Icon, tone } = marks[state];
        return (
          <button
            key={gate.name}
            type="button"
            data-tone={tone}
            title={meanings[gate.type]}
            onClick={() => setOpened(gate.name)}
          >
            <Icon className={state === 'running' ? 'spin' : 'toned'} />
            <span className="truncate">
              {gate.name} <span className="toned">{state}</span>
            </span>
            <span className="gate-type muted">
              {gate.required || gate.type === 'declaration' ? gate.type : 'evidence, optional'}
            </span>
          </button>
        );
      })}
      {shown && <GateDialog approval={approval} gate={shown} editable={editable} onClose={() => setOpened(null)} />}
    </fieldset>
  );
}

const showEnd = (block: HTMLElement | null) => block?.scrollTo({ top: block.scrollHeight });

interface DialogProps {
  approval: ApprovalDetail;
  gate: GateResult;
  editable: boolean;
  onClose(): void;
}

function GateDialog({ approval: { id, fingerprint }, gate, editable, onClose }: DialogProps) {
  const [reason, setReason] = useState('');
  const { busy, error, run } = useAttempt();
  const running = gate.state === 'running';
  const canOverride = editable && blocks(gate) && !running;
  const canRerun = editable && gate.type === 'evidence';
  const override = () => run(() => call('gates.override', { id, fingerprint, gate: gate.name, reason }).then(onClose));

  const actions = (canRerun || canOverride) && (
    <>
      {canRerun && (
        <Button icon={RotateCw} busy={running} disabled={busy} onClick={() => run(() => call('gates.rerun', { id }))}>
          Run the gates again
        </Button>
      )}
      {canOverride && (
        <Button type="submit" variant="danger" disabled={busy || !reason.trim()}>
          Override
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      wide
      title={`${gate.name}: ${stateOf(gate)}`}
      description={meanings[gate.type]}
      actions={actions}
      onSubmit={override}
      onClose={onClose}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={showEnd} className="code-block gate-output" tabIndex={0}>
        <VisibleText text={gate.output.replaceAll('\r\n', '\n') || (running ? 'Running…' : 'No output.')} />
      </pre>
      {gate.override && (
        <Notice tone="warn">
          Overridden by {personOf(gate.override.checker)}: {gate.override.reason}
        </Notice>
      )}
      {canOverride && (
        <Field
          label="Reason to override"
          hint="An override has a receipt, covers this fingerprint alone, and is not an approval."
        >
          <Textarea rows={2} value={reason} onChange={(event) => setReason(event.target.value)} />
        </Field>
      )}
      {error && <Notice tone="deny">{error}</Notice>}
    </Dialog>
  );
}
