import type { ReactNode } from 'react';

/** `detail` follows the title; `children` go to the right. */
export function ViewHeader({ title, detail, children }: { title: string; detail?: ReactNode; children?: ReactNode }) {
  return (
    <header className="view-header">
      <h1 className="truncate">{title}</h1>
      <div className="row grow muted">{detail}</div>
      {children}
    </header>
  );
}
