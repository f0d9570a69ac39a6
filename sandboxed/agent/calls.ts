import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Reply } from '../../protocol/actions.ts';
import { clip, type Outcome, type Parts, type Plan, paragraphs, refused } from './parts.ts';
import type { Call, Result } from './state.ts';
import { charactersPerToken } from './summary.ts';

const longestResult = 30_000;
const failure = (text: string): Result => ({ ok: false, text });
const interrupted = failure('The person interrupted this call.');
const unknownOutcome = failure(
  'The agent was stopped while this ran, so it may have taken effect in whole, in part or not at all. ' +
    'It was not run again. Look at what happened before you repeat it.',
);

/** Runs the last answer's calls. Neighbouring reads go together. Anything else waits for all before it, and runs alone. */
export async function runCalls(parts: Parts, signal: AbortSignal): Promise<void> {
  const { log, view, tools } = parts;
  const reads = (call: Call) => tools[call.toolName]?.reads === true;
  const waiting = log.state.calls.filter(({ result }) => !result);
  while (waiting.length > 0) {
    const firstWrite = waiting.findIndex((call) => !reads(call));
    const batch = waiting.splice(0, firstWrite < 0 ? waiting.length : Math.max(firstWrite, 1));
    await Promise.all(
      batch.map(async (call) => {
        if (batch.length === 1) view.call(call.toolName, call.input);
        const result = await resultOf(call, parts, signal).catch((error) => {
          if (!signal.aborted) throw error;
          return interrupted;
        });
        log.append({ type: 'result', call: call.index, ...result });
        if (batch.length > 1) view.call(call.toolName, call.input);
        view.result(result);
      }),
    );
  }
}

async function resultOf(call: Call, parts: Parts, signal: AbortSignal): Promise<Result> {
  const { ask, log, tools, room } = parts;
  if (call.began) return unknownOutcome;
  signal.throwIfAborted();
  const tool = Object.hasOwn(tools, call.toolName) ? tools[call.toolName] : undefined;
  if (!tool) return failure(`There is no tool ${call.toolName}. Use ${Object.keys(tools).join(', ')}.`);
  let plan: Plan;
  try {
    plan = tool.plan(call.input);
  } catch (error) {
    return failure(`The input is wrong, so nothing ran.\n${z.prettifyError(error as z.ZodError)}`);
  }
  const { kind, args, run } = plan;
  const shorten = (text: string) => clip(text, Math.min(longestResult, (room.window / 8) * charactersPerToken));

  // Belay answers the key of a performed action with its stored outcome. A released one needs a fresh key:
  // with no `began` in the log, it never ran, even if its old key was spent.
  const key = run ? randomUUID() : call.key;
  const before = await ask({ key, kind, args }, { signal, detached: tool.detached });
  if (refused(before) || (run && !before.proceed)) return failure(withReceipt(before, before.reason));
  if (!run) {
    const text = before.result === undefined ? '' : shorten(JSON.stringify(before.result));
    return { ok: true, text: withReceipt(before, before.verdict !== 'allow' && before.reason, text) };
  }

  if (!tool.reads) log.append({ type: 'began', call: call.index });
  const released = before.args ?? (args as Record<string, unknown>);
  const { text, ...outcome } = await run(released, signal).catch((error: Error): Outcome => failure(error.message));
  const after = await ask({ kind: 'tool.result', args: { key, ...outcome, output: text } });
  if (refused(after)) return failure(withReceipt(after, `It ran, but its output is withheld. ${after.reason}`));
  // Shortened only now: a cut through a secret would hide it from the redactor.
  const output = shorten(String(after.args?.output ?? text));
  const remarks = [before, after].map(({ verdict, reason }) => verdict !== 'allow' && reason);
  return { ok: outcome.ok, text: withReceipt(after, output, ...remarks, before.context) };
}

const withReceipt = ({ receipt, context }: Reply, ...texts: Parameters<typeof paragraphs>) =>
  paragraphs(...texts, context, receipt !== null && `Belay receipt ${receipt}.`);
