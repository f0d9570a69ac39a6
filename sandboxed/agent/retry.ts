import { type Answer, ModelError, type Parts, type Question } from './parts.ts';

const firstWaitMs = 1000;
const longestWaitMs = 60_000;
const longestRetryAfterMs = 10 * 60_000;
const mostGrowth = 4;

/** Asks until there is a whole answer: later after a passing failure, and with more room after a cut-off one. */
export async function persist(parts: Parts, question: Omit<Question, 'maxOutputTokens'>): Promise<Answer> {
  const { model, view, limits, room, sleep } = parts;
  let maxOutputTokens = room.answer;
  let tokens = 0;
  for (let failures = 0; ; ) {
    let answer: Answer;
    try {
      answer = await model({ ...question, maxOutputTokens });
    } catch (error) {
      if (question.signal.aborted || !(error instanceof ModelError) || error.remedy !== 'retry') throw error;
      if (failures === limits.retries) {
        throw new ModelError(
          `the model still failed after ${failures} retries (limits.retries): ${error.message}`,
          'none',
        );
      }
      // The jitter keeps agents that failed together from trying again together.
      const backoff = Math.min(firstWaitMs * 2 ** failures++, longestWaitMs) * (0.75 + Math.random() / 4);
      const wait = Math.max(backoff, Math.min(error.retryAfterMs, longestRetryAfterMs));
      view.notice(`${error.message} (trying again in ${Math.ceil(wait / 1000)} s)`);
      await sleep(wait, question.signal);
      continue;
    }
    tokens += answer.tokens;
    if (!answer.cutOff) return { ...answer, tokens };
    if (maxOutputTokens >= room.answer * mostGrowth) {
      throw new ModelError(`its answer was still cut off at ${maxOutputTokens} tokens (model.maxOutputTokens)`, 'none');
    }
    maxOutputTokens *= 2;
    view.notice(`The answer was cut off. Asking again with room for ${maxOutputTokens} tokens.`);
  }
}
