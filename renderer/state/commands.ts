import type { LucideIcon } from 'lucide-react';
import { useEffect, useRef } from 'react';

export interface Command {
  title: string;
  /** Such as `j`, `shift+a` or `mod+enter`, where `mod` is Command on macOS and Control elsewhere. The first is shown. */
  keys?: string | string[];
  icon?: LucideIcon;
  disabled?: boolean;
  /** Bound to its keys, but left out of the palette. */
  unlisted?: boolean;
  /** Runs again while the key is held. */
  repeats?: boolean;
  /** Runs while a terminal has the keyboard, which otherwise keeps every Control key. */
  inTerminal?: boolean;
  run(): unknown;
}

export const isMac = navigator.userAgent.includes('Macintosh');
export const keysOf = (command: Pick<Command, 'keys'>): string[] => [command.keys ?? []].flat();

const groups = new Set<{ current: { group: string; commands: Command[] } }>();

/** Offers commands in the palette, and binds their keys, while the component is mounted. */
export function useCommands(group: string, commands: Command[]): void {
  const latest = useRef({ group, commands });
  useEffect(() => {
    latest.current = { group, commands };
  });
  useEffect(() => {
    groups.add(latest);
    return () => void groups.delete(latest);
  }, []);
}

/** What can be run now, the latest mounted first. */
export const availableCommands = (): (Command & { group: string })[] =>
  [...groups]
    .reverse()
    .flatMap(({ current: { group, commands } }) => commands.map((command) => ({ ...command, group })))
    .filter((command) => !command.disabled);

export function chordOf(event: KeyboardEvent): string {
  const [mod, other] = isMac ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.metaKey];
  // A symbol such as `?` already says that Shift is down.
  const shift = event.shiftKey && !/^[^a-z]$/i.test(event.key);
  const held = [mod && 'mod', other && 'other', event.altKey && 'alt', shift && 'shift'];
  return [...held.filter(Boolean), event.key.toLowerCase()].join('+');
}

function isTaken(event: KeyboardEvent, chord: string, command: Command): boolean {
  // The path reaches into shadow roots, where the diff view keeps its fields.
  const target = event.composedPath()[0] as Element;
  if (document.querySelector('[role=dialog], [role=menu]')) return true;
  if (target.closest('.xterm')) return !(chord.startsWith('mod+') && (isMac || command.inTerminal));
  if (target.matches('input:not([type=checkbox]), textarea, select')) return !chord.startsWith('mod+');
  return (chord === 'enter' || chord === ' ') && target.matches('button, a, summary, input');
}

export function commandFor(event: KeyboardEvent): Command | undefined {
  const chord = chordOf(event);
  return availableCommands().find((command) => keysOf(command).includes(chord) && !isTaken(event, chord, command));
}

window.addEventListener('keydown', (event) => {
  const command = !event.defaultPrevented && !event.isComposing && commandFor(event);
  if (!command) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) command.run();
});
