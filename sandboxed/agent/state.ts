import type { AssistantModelMessage, ModelMessage, ToolCallPart } from 'ai';

export interface Result {
  text: string;
  ok: boolean;
}

export type Event =
  /** Each start of the program. `notes` is what Belay gave at startup. */
  | { type: 'start'; notes: string }
  /** From the person. It begins a turn. */
  | { type: 'prompt'; text: string }
  /** From Belay, which would not let the turn end. */
  | { type: 'sent-back'; text: string }
  /** `tokens` is what it cost, and `size` how much of the window it left full. */
  | {
      type: 'answer';
      key: string;
      content: Exclude<AssistantModelMessage['content'], string>;
      tokens: number;
      size: number;
    }
  /** On disk before a call takes effect. `call` counts within the last answer. */
  | { type: 'began'; call: number }
  | ({ type: 'result'; call: number } & Result)
  /** Stands for the first `replaces` messages. */
  | { type: 'summary'; text: string; replaces: number; tokens: number }
  | { type: 'end' };

export interface Call extends Pick<ToolCallPart, 'toolCallId' | 'toolName' | 'input'> {
  index: number;
  /** The same after a restart. */
  key: string;
  began?: boolean;
  result?: Result;
}

export interface State {
  next: 'model' | 'tools' | 'finish' | 'idle';
  notes: string;
  /** The person's first and latest messages, which no summary may lose. */
  prompts: string[];
  messages: ModelMessage[];
  calls: Call[];
  said: string;
  /** The size in tokens of the first `messages` messages, as the provider counted it. */
  measured: { messages: number; size: number } | null;
  turn: { steps: number; tokens: number; ms: number };
  at: number;
}

export const emptyState = (): State => ({
  next: 'idle',
  notes: '',
  prompts: [],
  messages: [],
  calls: [],
  said: '',
  measured: null,
  turn: { steps: 0, tokens: 0, ms: 0 },
  at: 0,
});

/** The state is these changes folded over the log, and nothing else. */
export function apply(state: State, event: Event, at: number): void {
  if (event.type !== 'start') state.turn.ms += at - state.at;
  state.at = at;
  if ('tokens' in event) state.turn.tokens += event.tokens;
  switch (event.type) {
    case 'start':
      state.notes = event.notes || state.notes;
      break;
    case 'prompt':
    case 'sent-back':
      if (event.type === 'prompt') {
        state.prompts.splice(1, 1, event.text);
        state.turn = emptyState().turn;
      }
      state.messages.push({ role: 'user', content: event.text });
      state.next = 'model';
      break;
    case 'answer':
      if (event.content.length > 0) state.messages.push({ role: 'assistant', content: event.content });
      state.said = event.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      state.calls = event.content
        .filter((part) => part.type === 'tool-call')
        .map((part, index) => ({ ...part, index, key: `${event.key}:${index}` }));
      state.measured = event.size > 0 ? { messages: state.messages.length, size: event.size } : null;
      state.turn.steps++;
      state.next = state.calls.length > 0 ? 'tools' : 'finish';
      break;
    case 'began':
      callOf(state, event).began = true;
      break;
    case 'result':
      callOf(state, event).result = { text: event.text, ok: event.ok };
      if (state.calls.some(({ result }) => !result)) break;
      state.messages.push({ role: 'tool', content: state.calls.map(resultPart) });
      state.next = 'model';
      break;
    case 'summary':
      state.messages.splice(0, event.replaces, { role: 'user', content: event.text });
      state.measured = null;
      break;
    case 'end':
      state.next = 'idle';
      break;
    default:
      throw new Error('its type is unknown');
  }
}

function callOf({ calls }: State, { call }: { call: number }): Call {
  if (!calls[call]) throw new Error('it names a call that the model did not make');
  return calls[call];
}

const resultPart = ({ toolCallId, toolName, result }: Call) => ({
  type: 'tool-result' as const,
  toolCallId,
  toolName,
  output: { type: result?.ok ? ('text' as const) : ('error-text' as const), value: result?.text ?? '' },
});
