import { CircleAlert, Info, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  /** Buttons at the right. */
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = 'neutral', icon, actions, children }: Props) {
  const Icon = icon ?? (tone === 'neutral' || tone === 'accent' ? Info : CircleAlert);
  return (
    <div className="notice" data-tone={tone} role={tone === 'deny' ? 'alert' : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {actions}
    </div>
  );
}
