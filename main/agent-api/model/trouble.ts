import type { IncomingHttpHeaders } from 'node:http';
import type { StallCause } from '../../../protocol/stalls.ts';
import { parseJson } from './json-strings.ts';
import { resetTime } from './reset-time.ts';

/** A call that failed for a cause that passes. */
export interface Trouble {
  cause: Extract<StallCause, 'rate-limit' | 'overload' | 'silence' | 'unreachable'>;
  what: string;
  resetsAt: number | null;
  holdsTurn?: boolean;
}

/** How the gateway sits out trouble. Without it, every failure goes to the agent. */
export interface Patience {
  /** How long a provider may send nothing, the first time. */
  silenceMs(): number;
  /** Settles when it is time to try again, or the caller has gone, with the way to take the trouble off show. */
  waitOut(trouble: Trouble, failures: number, signal: AbortSignal): Promise<() => void>;
  /** Hears of each call that could move the agent's turn on. */
  began(): void;
  /** Hears how such a call has ended: with nothing, or with its failure. */
  ended(failure?: { status: number; what: string }): void;
}

const overloads = [502, 503, 504, 529];

/** What the provider said, on one line. */
export function complaintIn(body: string): string {
  const { error, message, detail } = Object(parseJson(body));
  const said = [error?.message, error, message, detail].find((each) => typeof each === 'string');
  return String(said ?? '')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 300)
    .replace(/(?<=[^.])$/, '.');
}

/** Null for an answer that waiting would not change. A 500 is one: local servers say so of a prompt that is too long. */
export function troubleIn(host: string, status: number, headers: IncomingHttpHeaders, body: string): Trouble | null {
  if (status !== 429 && !overloads.includes(status)) return null;
  const resetsAt = resetTime(headers, body);
  if (headers['x-should-retry'] === 'false' && !resetsAt) return null;
  const state = status === 429 ? 'has rate-limited it' : `is overloaded or down (${status})`;
  const what = `${host} ${state}. ${complaintIn(body)}`.trim();
  return { cause: status === 429 ? 'rate-limit' : 'overload', what, resetsAt };
}
