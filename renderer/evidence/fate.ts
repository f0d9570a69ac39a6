import type { StoryLine } from '../../protocol/story.ts';
import type { Tone } from '../ui/badge.tsx';
import { personOf } from './show-evidence.ts';
import { formatSpan, formatTime } from './times.ts';

export interface Fate {
  label: string;
  tone: Tone;
  /** Why, where a person would ask. */
  why?: string;
}

export const isWait = ({ reason }: StoryLine['receipt']): boolean => reason.startsWith('stall.');

/** How an action ended, in a few words. Null for what simply happened, such as the end of a turn. */
export function fateOf({ receipt, sequel, checker }: StoryLine): Fate | null {
  const by = checker ? ` by ${personOf(checker)}` : '';
  const note = sequel?.details?.note;
  if (receipt.reason === 'receipt.unreadable') return { label: 'unreadable', tone: 'deny' };
  if (receipt.decision === 'deny') return { label: 'denied', tone: 'deny', why: receipt.details?.note };
  if (isWait(receipt)) {
    const label = sequel ? `for ${formatSpan(receipt.ts, sequel.ts)}` : `since ${formatTime(receipt.ts)}`;
    return { label, tone: 'warn', why: receipt.details?.note };
  }
  if (sequel?.commit)
    return { label: `shipped ${sequel.commit.slice(0, 7)}`, tone: 'accent', why: `Approved${by}. ${note ?? ''}` };

  const exit = sequel?.exit ? `exit ${sequel.exit}` : sequel?.outcome === 'failed' && 'failed';
  const ended = exit || (sequel?.outcome === 'unknown' ? 'outcome unknown' : sequel?.outcome && 'done');
  if (receipt.decision === 'warn')
    return { label: ended ? `warned, ${ended}` : 'warning', tone: 'warn', why: receipt.details?.note };
  if (receipt.decision === 'redact') return { label: 'secret removed', tone: 'redact' };
  if (receipt.decision === 'allow') return ended ? { label: ended, tone: ended === 'done' ? 'neutral' : 'warn' } : null;

  switch (sequel?.reason) {
    case undefined:
    case 'line.withdrawn':
      return { label: 'waits for you', tone: 'escalate', why: receipt.details?.note };
    case 'line.stepped-out':
      return { label: 'waits for you', tone: 'escalate', why: note };
    case 'line.joined':
      return { label: 'in the landing line', tone: 'accent' };
    case 'approval.rejected':
      return { label: `rejected${by}`, tone: 'deny', why: note };
    case 'approval.expired':
      return { label: 'expired', tone: 'warn', why: note };
    case 'approval.void':
      return { label: 'void', tone: 'neutral', why: note };
    default:
      return {
        label: `approved${by}${ended && ended !== 'done' ? `, ${ended}` : ''}`,
        tone: exit ? 'warn' : 'escalate',
      };
  }
}
