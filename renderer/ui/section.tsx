import type { ReactNode } from 'react';

interface Props {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** One titled part of a `.page`. */
export function Section({ title, about, actions, children }: Props) {
  return (
    <section className="stack" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h2>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A column of sections that scrolls, by keyboard too. */
export function Page({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a page with no controls must still scroll by keyboard
    <div className="scroll" tabIndex={0}>
      <div className="page">{children}</div>
    </div>
  );
}
