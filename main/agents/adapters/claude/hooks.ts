import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { Intent } from '../../../../protocol/actions.ts';
import { answer, type HookDialect, type HookHandler, hookEvents, type Payload } from '../hooks.ts';

type Input = Record<string, unknown>;
const inputOf = (payload: Payload) => z.record(z.string(), z.unknown()).parse(payload.tool_input);

/** For each tool: its kind of action, and which field of its input holds each argument. */
const tools = new Map<string, [Intent['kind'], Record<string, string>]>([
  ['Bash', ['shell', { command: 'command' }]],
  ['Monitor', ['shell', { command: 'command' }]],
  ['Read', ['file.read', { path: 'file_path' }]],
  ['Glob', ['file.read', { path: 'path' }]],
  ['Grep', ['file.read', { path: 'path' }]],
  ['Write', ['file.write', { path: 'file_path', content: 'content' }]],
  ['Edit', ['file.write', { path: 'file_path', content: 'new_string' }]],
  ['NotebookEdit', ['file.write', { path: 'notebook_path', content: 'new_source' }]],
  ['WebFetch', ['net.fetch', { url: 'url' }]],
]);

/** Their answer is the person's, given in the terminal. */
const questions = ['AskUserQuestion', 'ExitPlanMode'];

const dialect: HookDialect = {
  intents(payload, cwd) {
    const input = inputOf(payload);
    const [kind, fields] = tools.get(payload.tool_name) ?? [];
    if (!fields) return [{ kind: 'tool.call', args: { name: payload.tool_name, input } }];
    const args: Input = Object.fromEntries(Object.entries(fields).map(([arg, field]) => [arg, input[field]]));
    if (kind === 'shell') args.cwd = cwd;
    if (kind === 'file.read') args.path ??= cwd;
    if (typeof args.path === 'string' && !isAbsolute(args.path)) args.path = join(cwd, args.path);
    return [{ kind, args } as Intent];
  },
  release: (payload, updatedInput) =>
    answer(payload, { permissionDecision: questions.includes(payload.tool_name) ? 'ask' : 'allow', updatedInput }),
  rewrite(payload, args) {
    const [, fields] = tools.get(payload.tool_name) ?? [];
    if (!fields) return args.input;
    const changed = Object.entries(fields).map(([arg, field]) => [field, args[arg]]);
    return { ...inputOf(payload), ...Object.fromEntries(changed) };
  },
  outcome: (payload) => ({ ok: true, output: payload.tool_response }),
  replace: (payload, updatedToolOutput, additionalContext) => answer(payload, { updatedToolOutput, additionalContext }),
  background: ({ background_tasks }) => Array.isArray(background_tasks) && background_tasks.length > 0,
  events: {},
};

export const events: Record<string, HookHandler> = hookEvents(dialect);
