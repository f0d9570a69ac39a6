import { stripVTControlCharacters } from 'node:util';
import { showHidden } from '../../protocol/hidden-characters.ts';
import type { View } from './parts.ts';

const [bold, dim, red, yellow, cyan] = ['1', '2', '31', '33', '36'];
const paint = (colour: string, text: string) => `\x1b[${colour}m${text}\x1b[0m`;
const resultLines = 6;

export interface Screen extends View {
  heading(text: string): void;
  /** The last row, where the person types. */
  footer(change: { draft?: string; working?: boolean }): void;
  close(): void;
}

/** Each row starts with a mark of who is speaking, so that a model cannot pass its text off as Belay's. */
export function openScreen(output: { write(text: string): unknown; columns?: number }): Screen {
  const footer = { draft: '', working: true };
  const width = () => Math.max(20, (output.columns || 80) - 3);
  const safe = (text: string) => showHidden(text.replace(/\r\n/g, '\n')).replaceAll('\t', '  ');
  const wrap = (text: string) => {
    const row = new RegExp(`.{1,${width()}}$|.{1,${width() - 1}} |.{1,${width()}}`, 'gu');
    return text.split('\n').flatMap((line) => line.match(row) ?? ['']);
  };
  let streamed = '';

  function draw(rows: string[] = []) {
    const hint = footer.working ? 'working; Esc interrupts' : 'type a message; Ctrl-D quits';
    const typed = safe(footer.draft.slice(-width())).replaceAll('\n', '↵').slice(-width());
    const last = typed ? `› ${typed}` : `› ${paint(dim, hint)}\r\x1b[2C`;
    // Wrapping is off, so that wide characters cannot spill into a row that has no mark.
    output.write(`\x1b[?7l\r\x1b[2K${rows.map((row) => `${row}\r\n`).join('')}${last}\x1b[?7h`);
  }
  const marked = (mark: string, colour: string, rows: string[]) => rows.map((row) => paint(colour, `${mark} ${row}`));
  const saidRows = (rows: string[]) => rows.map((row) => `${paint(dim, '│')} ${row}`);
  function print(rows: string[]) {
    const rest = streamed ? saidRows([streamed]) : [];
    streamed = '';
    draw([...rest, ...rows]);
  }

  output.write('\x1b[?2004h');
  return {
    heading: (text) => print(marked('◆', bold, wrap(safe(text)))),
    prompt: (text) => print(['', ...marked('›', bold, wrap(safe(text)))]),
    notice: (text) => print(marked('!', yellow, wrap(safe(text)))),
    text(text) {
      const rows = wrap(streamed + safe(text));
      streamed = rows.pop() ?? '';
      if (rows.length > 0) draw(saidRows(rows));
    },
    call(name, input) {
      const [first] = Object.values(input ?? {});
      const subject = typeof first === 'string' ? first : (JSON.stringify(first) ?? '');
      print(marked('●', cyan, few(wrap(safe(`${name} ${subject}`)))));
    },
    result({ ok, text }) {
      const rows = wrap(safe(stripVTControlCharacters(text))).filter((row) => row.trim());
      print(marked('┆', ok ? dim : red, few(rows)));
    },
    footer(change) {
      Object.assign(footer, change);
      if (change.working === false) print([]);
      else draw();
    },
    close: () => void output.write(`\r\x1b[2K\x1b[?2004l`),
  };
}

const few = (rows: string[]) =>
  rows.length <= resultLines + 1
    ? rows
    : [...rows.slice(0, 2), `… ${rows.length - resultLines} more lines`, ...rows.slice(2 - resultLines)];
