import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Kbd } from './kbd.tsx';

interface Props extends ComponentProps<'button'> {
  variant?: 'plain' | 'primary' | 'danger' | 'ghost';
  compact?: boolean;
  icon?: LucideIcon;
  /** Shown only: `useCommands` binds them. */
  keys?: string;
  busy?: boolean;
}

export function Button({ variant = 'plain', compact, icon: Icon, keys, busy, className, children, ...rest }: Props) {
  const classes = ['button', variant, compact && 'compact', className].filter(Boolean).join(' ');
  return (
    <button type="button" {...rest} className={classes} disabled={busy || rest.disabled}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
      {keys && <Kbd keys={keys} />}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { icon: LucideIcon; label: string }) {
  return <Button variant="ghost" className="icon-only" aria-label={label} title={label} {...rest} />;
}
