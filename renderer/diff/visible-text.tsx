import { showHidden } from '../../protocol/hidden-characters.ts';
import './text.css';

export const hiddenMarker = /(<U\+[0-9A-F]{4,6}>|<CR>)/g;

/** An agent's text, with each control, bidirectional and invisible character spelled out. */
export function VisibleText({ text }: { text: string }) {
  const shown = showHidden(text);
  if (shown === text) return text;
  return shown.split(hiddenMarker).map((part, index) =>
    index % 2 ? (
      <mark key={index} className="hidden-character">
        {part}
      </mark>
    ) : (
      part
    ),
  );
}
