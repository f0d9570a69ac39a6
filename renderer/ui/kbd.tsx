import { isMac } from '../state/commands.ts';

const names: Record<string, string> = {
  mod: isMac ? '⌘' : 'Ctrl',
  shift: '⇧',
  alt: isMac ? '⌥' : 'Alt',
  enter: '↵',
  escape: 'Esc',
  pageup: 'PgUp',
  pagedown: 'PgDn',
  arrowup: '↑',
  arrowdown: '↓',
};

/** Hidden from screen readers, so that it stays out of the name of the button that holds it. */
export function Kbd({ keys }: { keys: string }) {
  return (
    <span className="keys" aria-hidden>
      {keys.split('+').map((key) => (
        <kbd key={key}>{names[key] ?? key.toUpperCase()}</kbd>
      ))}
    </span>
  );
}
