import { useState } from 'react';
import { VisibleText } from '../diff/visible-text.tsx';
import { Button } from '../ui/button.tsx';
import { formatCount, plural } from '../ui/format.ts';

const atFirst = 50_000;

/** Part of an action, whole. Its length is stated, since blank lines can push the end out of sight. */
export function ExactText({ label, text }: { label: string; text: string }) {
  const [shown, setShown] = useState(atFirst);
  const lines = text.replace(/\n$/, '').split('\n').length;
  return (
    <figure className="exact-text">
      <figcaption className="row small">
        <strong className="grow">{label}</strong>
        {lines > 1 && <span className="muted">{plural(lines, 'line')}</span>}
      </figcaption>
      <pre className="code-block">
        {text ? <VisibleText text={text.slice(0, shown)} /> : <i className="muted">empty</i>}
      </pre>
      {text.length > shown && (
        <Button onClick={() => setShown(shown * 4)}>
          Show more: {formatCount(text.length - shown)} characters are left
        </Button>
      )}
    </figure>
  );
}
