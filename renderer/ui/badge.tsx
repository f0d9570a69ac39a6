import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Verdict } from '../../protocol/verdict.ts';

export type Tone = Verdict | 'neutral' | 'accent';

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: Props) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}
