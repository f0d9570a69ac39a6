import { randomUUID } from 'node:crypto';
import { runCalls } from './calls.ts';
import { ModelError, type Parts, paragraphs, refused } from './parts.ts';
import { persist } from './retry.ts';
import { isNearlyFull, summarise } from './summary.ts';

/** Puts a message from the person before the model, if Belay lets it through. */
export async function hear(parts: Parts, text: string, signal: AbortSignal): Promise<void> {
  const { ask, log, view } = parts;
  const reply = await ask({ kind: 'prompt', args: { text } });
  const heard = String(reply.args?.text ?? text);
  view.prompt(heard);
  if (refused(reply)) return view.notice(reply.reason);
  // Calls left open by a kill come first, since nothing may stand between a call and its result.
  await runCalls(parts, signal);
  log.append({ type: 'prompt', text: paragraphs(heard, reply.context) });
}

/** Works until the turn is over. Each step follows from the log alone, so this also resumes a turn that was killed. */
export async function work(parts: Parts, signal: AbortSignal): Promise<void> {
  const { log, view } = parts;
  const { state } = log;
  while (state.next !== 'idle') {
    if (state.next === 'tools') await runCalls(parts, signal);
    else if (state.next === 'finish') await finish(parts, { message: state.said });
    else {
      const why = spentLimit(parts) ?? (await think(parts, signal).catch((error) => whyStopped(error, signal)));
      if (!why) continue;
      view.notice(`Stopped: ${why} Send a message to go on.`);
      await finish(parts, { message: `Stopped: ${why}`, forced: true });
    }
  }
}

async function think(parts: Parts, signal: AbortSignal): Promise<null> {
  const { log, view, tools, system, ids } = parts;
  const answer = () => {
    const { notes, messages } = log.state;
    return persist(parts, {
      id: ids.main,
      system: paragraphs(system, notes),
      messages,
      tools,
      signal,
      onText: view.text,
    });
  };
  signal.throwIfAborted();
  if (isNearlyFull(parts)) await summarise(parts, signal);
  const { content, tokens, size } = await answer().catch(async (error) => {
    if (!(error instanceof ModelError && error.remedy === 'summarise' && (await summarise(parts, signal)))) throw error;
    return answer();
  });
  log.append({ type: 'answer', key: randomUUID(), content, tokens, size });
  return null;
}

/** A stop gate may send the model back to work, unless the end is `forced`. */
async function finish({ ask, log, view }: Parts, args: { message: string; forced?: true }): Promise<void> {
  const { verdict, rule, reason } = await ask({ kind: 'turn.end', args });
  if (verdict === 'deny') view.notice(reason);
  const sentBack = verdict === 'deny' && rule === 'gate.stop' && !args.forced;
  log.append(sentBack ? { type: 'sent-back', text: reason } : { type: 'end' });
}

function spentLimit({ limits, log }: Parts): string | null {
  const { steps, tokens, ms } = log.state.turn;
  const used = { steps, tokens, minutes: ms / 60_000 };
  const spent = (['steps', 'tokens', 'minutes'] as const).find((name) => used[name] >= (limits[name] ?? Infinity));
  return spent ? `it reached its limit of ${limits[spent]} ${spent} (limits.${spent}).` : null;
}

function whyStopped(error: unknown, signal: AbortSignal): string {
  if (signal.aborted) return 'the person interrupted it.';
  if (error instanceof ModelError) return error.message.replace(/\.?$/, '.');
  throw error;
}
