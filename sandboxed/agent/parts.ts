import type { ModelMessage } from 'ai';
import type { Intent, Reply } from '../../protocol/actions.ts';
import type { AgentFile } from '../../protocol/built-in-agent.ts';
import type { EventLog } from './event-log.ts';
import type { Event, Result } from './state.ts';

export interface Outcome extends Result {
  exitCode?: number;
}

/** A call whose input has been checked. Belay performs the action unless there is a `run`. */
export interface Plan {
  kind: Intent['kind'];
  args: unknown;
  /** Takes the arguments as Belay released them. */
  run?(args: Record<string, unknown>, signal: AbortSignal): Promise<Outcome>;
}

export interface Tool {
  description: string;
  /** JSON Schema. */
  input: object;
  /** It changes nothing, so it can run beside others, and again after a kill. */
  reads: boolean;
  /** The agent goes on without the checker's answer. */
  detached?: boolean;
  /** Throws if the input is wrong. */
  plan(input: unknown): Plan;
}

export interface Question {
  id: string;
  system: string;
  messages: ModelMessage[];
  tools: Record<string, Tool>;
  maxOutputTokens: number;
  signal: AbortSignal;
  onText?(text: string): void;
}

export type Answer = Pick<Extract<Event, { type: 'answer' }>, 'content' | 'tokens' | 'size'> & { cutOff: boolean };

/** Throws a ModelError. */
export type Model = (question: Question) => Promise<Answer>;

export class ModelError extends Error {
  readonly remedy: 'retry' | 'summarise' | 'none';
  readonly retryAfterMs: number;
  constructor(message: string, remedy: ModelError['remedy'], retryAfterMs = 0) {
    super(message);
    this.remedy = remedy;
    this.retryAfterMs = retryAfterMs;
  }
}

export type Ask = (
  request: { key?: string; kind: string; args: unknown },
  options?: { signal?: AbortSignal; detached?: boolean },
) => Promise<Reply>;

/** What the person sees. None of it reaches the model. */
export interface View {
  prompt(text: string): void;
  /** Part of the model's answer, as it streams. */
  text(text: string): void;
  call(name: string, input: unknown): void;
  result(result: Result): void;
  notice(text: string): void;
}

export interface Parts {
  model: Model;
  ask: Ask;
  log: EventLog;
  view: View;
  tools: Record<string, Tool>;
  system: string;
  ids: { main: string; summary: string };
  /** In tokens: the context window, and the first try at an answer. */
  room: { window: number; answer: number };
  limits: AgentFile['limits'];
  sleep(ms: number, signal: AbortSignal): Promise<unknown>;
}

export const refused = ({ verdict, approval }: Reply): boolean =>
  verdict === 'deny' || (approval !== undefined && approval.state !== 'approved' && approval.state !== 'pending');

export const paragraphs = (...texts: (string | false | null | undefined)[]): string =>
  texts.filter(Boolean).join('\n\n');

/** The start and the end of a long text, where a command says most. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(-half)}`.toWellFormed();
}
