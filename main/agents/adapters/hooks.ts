// The hook protocol that Claude Code and Codex share. What differs between them is a HookDialect.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Intent, Reply } from '../../../protocol/actions.ts';
import { namedTools } from '../../gateway/named-tools.ts';
import type { HookDoor } from './adapter.ts';

const Payload = z.looseObject({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  cwd: z.string().optional(),
  tool_name: z.string().default(''),
  tool_input: z.unknown().default({}),
  tool_use_id: z.string().optional(),
});
export type Payload = z.infer<typeof Payload>;
export type HookHandler = (payload: Payload, door: HookDoor) => Promise<object>;

export interface HookDialect {
  /** One action for each thing that the call touches. */
  intents(payload: Payload, cwd: string): Intent[];
  /** The answer that lets a call run, with `input` in place of its own if given. */
  release(payload: Payload, input?: unknown): object;
  /** The call's input with a redacted action's arguments in it, or undefined if they have no place there. */
  rewrite(payload: Payload, args: Record<string, unknown>): unknown;
  outcome(payload: Payload): { ok: boolean; exitCode?: number; output: unknown };
  /** The answer that shows the model `output` in place of what the tool returned. */
  replace(payload: Payload, output: unknown, context: string): object;
  background(payload: Payload, door: HookDoor): boolean;
  /** Events of this CLI alone. */
  events: Record<string, HookHandler>;
}

export const answer = ({ hook_event_name }: Payload, fields: object) => ({
  hookSpecificOutput: { hookEventName: hook_event_name, ...fields },
});
export const block = (reason: string) => ({ decision: 'block', reason });
const deny = (reason: string) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
});
const withContext = (payload: Payload, additionalContext?: string) =>
  additionalContext ? answer(payload, { additionalContext }) : {};

/** The MCP door judges these, so a verdict here would be a second one on the same action. */
const isNamedTool = ({ tool_name }: Payload) => Object.keys(namedTools).some((n) => tool_name === `mcp__belay__${n}`);
const refused = ({ verdict, proceed }: Reply) => verdict === 'deny' || (verdict === 'escalate' && !proceed);
const tell = (door: HookDoor, kind: string, args: object) => door.ask({ key: randomUUID(), kind, args });
const paragraphs = (texts: (string | undefined)[]) => texts.filter(Boolean).join('\n');

function requestsOf(dialect: HookDialect, payload: Payload, door: HookDoor) {
  const id = payload.tool_use_id ?? randomUUID();
  const intents = dialect.intents(payload, payload.cwd ?? door.workspace.worktree);
  if (intents.length === 0) throw new Error(`this ${payload.tool_name} call names nothing to judge`);
  return intents.map((intent, index) => ({ ...intent, key: index ? `${id}#${index}` : id }));
}

async function beforeTool(dialect: HookDialect, payload: Payload, door: HookDoor): Promise<object> {
  if (isNamedTool(payload)) return dialect.release(payload);
  const requests = requestsOf(dialect, payload, door);
  let input: unknown;
  for (const [index, request] of requests.entries()) {
    const reply = await door.ask(request);
    const redacted = reply.verdict === 'redact' && reply.args;
    if (redacted) input = dialect.rewrite(payload, redacted);
    if (reply.proceed && !(redacted && input === undefined)) continue;
    for (const { key } of requests.slice(0, index)) await tell(door, 'tool.result', { key, ok: false });
    if (reply.proceed) await tell(door, 'tool.result', { key: request.key, ok: false });
    return deny(reply.proceed ? `${reply.reason} Make the call again without the secret.` : reply.reason);
  }
  return dialect.release(payload, input);
}

async function afterTool(dialect: HookDialect, payload: Payload, door: HookDoor): Promise<object> {
  if (isNamedTool(payload)) return {};
  const { output, ...outcome } = dialect.outcome(payload);
  const [first, ...rest] = requestsOf(dialect, payload, door);
  for (const { key } of rest) await tell(door, 'tool.result', { key, ...outcome });
  const reply = await tell(door, 'tool.result', { key: first?.key, ...outcome, output });
  if (refused(reply)) return block(reply.reason);
  const warning = reply.verdict === 'warn' ? reply.reason : undefined;
  const context = paragraphs([`Belay receipt ${reply.receipt}.`, warning, reply.context]);
  if (reply.verdict === 'redact') return dialect.replace(payload, reply.args?.output, context);
  return withContext(payload, context);
}

export function hookEvents(dialect: HookDialect): Record<string, HookHandler> {
  return {
    async SessionStart(payload, door) {
      const reply = await tell(door, 'session.start', { sessionId: payload.session_id });
      return refused(reply) ? { continue: false, stopReason: reply.reason } : withContext(payload, reply.context);
    },
    // Neither CLI lets a hook rewrite a prompt, so a secret in one is left to the model gateway.
    async UserPromptSubmit(payload, door) {
      const reply = await tell(door, 'prompt', { text: payload.prompt });
      return refused(reply) ? block(reply.reason) : withContext(payload, reply.context);
    },
    PreToolUse: (payload, door) => beforeTool(dialect, payload, door),
    PostToolUse: (payload, door) => afterTool(dialect, payload, door),
    async Stop(payload, door) {
      const message = payload.last_assistant_message ?? '';
      const reply = await tell(door, 'turn.end', { message, background: dialect.background(payload, door) });
      return reply.verdict === 'deny' ? block(reply.reason) : {};
    },
    SessionEnd: (_, door) => tell(door, 'session.end', {}).then(() => ({})),
    ...dialect.events,
  };
}

/** What cannot be evaluated is refused, in the form that its event understands. */
export async function answerHook(events: Record<string, HookHandler>, raw: unknown, door: HookDoor): Promise<object> {
  const event = Payload.pick({ hook_event_name: true }).safeParse(raw).data?.hook_event_name;
  try {
    const payload = Payload.parse(raw);
    return Object.hasOwn(events, payload.hook_event_name) ? await events[payload.hook_event_name]!(payload, door) : {};
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    const reason = `Belay could not evaluate this: ${cause}`;
    // The pipeline refuses a call with no name, which leaves a receipt of this denial.
    await tell(door, 'tool.call', {}).catch(() => {});
    if (event === 'UserPromptSubmit' || event === 'PostToolUse') return block(reason);
    return event === 'PreToolUse' || event === undefined ? deny(reason) : { systemMessage: reason };
  }
}
