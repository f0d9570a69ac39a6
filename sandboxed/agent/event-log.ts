import { appendFileSync, fsyncSync, ftruncateSync, openSync, readFileSync } from 'node:fs';
import { apply, type Event, emptyState, type State } from './state.ts';

export interface EventLog {
  readonly state: State;
  /** Returns once the event is on disk. */
  append(event: Event): void;
}

export function openEventLog(path: string): EventLog {
  const file = openSync(path, 'a+', 0o600);
  const state = emptyState();
  const bytes = readFileSync(file);
  let start = 0;
  for (let line = 1, end = bytes.indexOf('\n'); end >= 0; line++, start = end + 1, end = bytes.indexOf('\n', start)) {
    try {
      const { at, ...event } = JSON.parse(bytes.toString('utf8', start, end));
      apply(state, event, at);
    } catch (error) {
      const cause = (error as Error).message;
      throw new Error(`${path}, line ${line}, is damaged: ${cause}. Mend it, or move the file away to start again.`);
    }
  }
  // A kill can leave half a line. Nothing was done on the strength of it.
  ftruncateSync(file, start);
  return {
    state,
    append(event) {
      const at = Date.now();
      appendFileSync(file, `${JSON.stringify({ at, ...event })}\n`);
      fsyncSync(file);
      apply(state, event, at);
    },
  };
}
