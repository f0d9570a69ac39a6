import { Ban, Check, EyeOff, Hand, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { Verdict } from '../../protocol/verdict.ts';

export const verdictIcons: Record<Verdict, LucideIcon> = {
  allow: Check,
  warn: TriangleAlert,
  redact: EyeOff,
  escalate: Hand,
  deny: Ban,
};

export function VerdictMark({ verdict, iconOnly }: { verdict: Verdict; iconOnly?: boolean }) {
  const Icon = verdictIcons[verdict];
  return (
    <span className="verdict" data-tone={verdict} title={iconOnly ? verdict : undefined}>
      <Icon />
      <span className={iconOnly ? 'visually-hidden' : undefined}>{verdict}</span>
    </span>
  );
}
