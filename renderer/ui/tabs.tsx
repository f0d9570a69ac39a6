import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';

interface Props<T extends string> {
  label: string;
  value: T;
  tabs: Record<T, string>;
  onChange(value: T): void;
  /** At the right of the tabs. */
  aside?: ReactNode;
  /** The open tab's content. */
  children: ReactNode;
}

export function Tabs<T extends string>({ label, value, tabs, onChange, aside, children }: Props<T>) {
  return (
    <Radix.Root className="view" value={value} onValueChange={(next) => onChange(next as T)} activationMode="manual">
      <div className="tabs row">
        <Radix.List aria-label={label}>
          {Object.entries<string>(tabs).map(([tab, title]) => (
            <Radix.Trigger key={tab} value={tab}>
              {title}
            </Radix.Trigger>
          ))}
        </Radix.List>
        <div className="row grow muted small">{aside}</div>
      </div>
      <Radix.Content className="view" value={value} tabIndex={-1}>
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
