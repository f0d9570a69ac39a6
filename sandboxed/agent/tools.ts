import { z } from 'zod';
import { agentArgs, argsOf } from '../../protocol/actions.ts';
import { type Briefing, releasedTools } from '../../protocol/built-in-agent.ts';
import { fetchPage } from './fetch-page.ts';
import { readLines, replaceText, writeText } from './files.ts';
import type { Plan, Tool } from './parts.ts';
import { runShell } from './shell.ts';

type Name = keyof typeof releasedTools;

function jsonSchemaOf(schema: z.ZodType): object {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

function released<S extends z.ZodType>(
  name: Name,
  description: string,
  schema: S,
  plan: (input: z.output<S>) => Omit<Plan, 'kind'>,
): [Name, Tool] {
  const kind = releasedTools[name];
  const reads = kind === 'file.read' || kind === 'net.fetch';
  return [
    name,
    { description, input: jsonSchemaOf(schema), reads, plan: (input) => ({ kind, ...plan(schema.parse(input)) }) },
  ];
}

/** The tools that the file names. Paths are relative to the worktree, which is the program's own folder. */
export function toolsOf({
  tools,
  namedTools,
  limits,
}: Pick<Briefing, 'tools' | 'namedTools' | 'limits'>): Record<string, Tool> {
  const { path } = agentArgs['file.read'].shape;
  const line = z.int().positive();
  const own = [
    released(
      'shell',
      'Run a bash command in a fresh shell, in the worktree unless `cwd` is given. It has no input.',
      agentArgs.shell,
      (args) => ({
        args,
        run: ({ command }, signal) => runShell(String(command), args.cwd ?? '.', limits.commandSeconds, signal),
      }),
    ),
    released(
      'file_read',
      'Read a text file, or `lines` lines of it from line `from`.',
      z.strictObject({ path, from: line.default(1), lines: line.default(2000) }),
      ({ path, from, lines }) => ({
        args: { path },
        run: () => readLines(path, from, lines),
      }),
    ),
    released(
      'file_write',
      'Create a file, or replace all of it.',
      z.strictObject({ path, content: z.string() }),
      (args) => ({
        args,
        run: ({ content }) => writeText(args.path, String(content)),
      }),
    ),
    released(
      'file_edit',
      'Replace `old`, which must occur exactly once in the file, with `new`.',
      z.strictObject({ path, old: z.string().min(1), new: z.string() }),
      (edit) => ({
        args: { path: edit.path, content: edit.new },
        run: ({ content }) => replaceText(edit.path, edit.old, String(content)),
      }),
    ),
    released('net_fetch', 'GET a URL as text.', agentArgs['net.fetch'], (args) => ({
      args,
      run: ({ url }, signal) => fetchPage(String(url), signal),
    })),
  ];
  // Belay checks the input of these itself, and its denial says what is wrong.
  const performed = Object.entries(namedTools).map(([name, { kind, description, detached }]): [string, Tool] => [
    name,
    {
      description,
      detached,
      input: jsonSchemaOf(argsOf[kind]),
      reads: kind === 'memory.search',
      plan: (args) => ({ kind, args }),
    },
  ]);
  return Object.fromEntries([...own, ...performed].filter(([name]) => tools.includes(name)));
}
