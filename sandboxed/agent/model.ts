import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, jsonSchema, type ModelMessage, streamText } from 'ai';
import { Agent, fetch as fetchWith } from 'undici';
import type { Briefing } from '../../protocol/built-in-agent.ts';
import { type Answer, clip, type Model, ModelError, type Question } from './parts.ts';

const overflow = /context.{0,20}(length|size|window)|prompt is too long|too many tokens/i;

/** The model behind Belay's gateway. */
export function modelOf({
  model,
  gatewayUrl,
  standInKey: apiKey,
}: Pick<Briefing, 'model' | 'gatewayUrl' | 'standInKey'>): Model {
  globalThis.AI_SDK_LOG_WARNINGS = false;
  // Belay may hold a call for hours before its first byte.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 10 * 60_000 });
  const fetch = ((url: string, init: object) =>
    fetchWith(url, { ...init, dispatcher })) as unknown as typeof globalThis.fetch;
  const provider =
    model.provider === 'anthropic'
      ? createAnthropic({ baseURL: `${gatewayUrl}/v1`, apiKey, fetch })
      : createOpenAICompatible({
          name: 'server',
          baseURL: gatewayUrl,
          apiKey,
          fetch,
          includeUsage: true,
          // OpenAI's reasoning models refuse the older name, and local servers may know no other.
          ...(model.baseUrl === 'https://api.openai.com' && {
            transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens }),
          }),
        });

  async function answer({ id, system, messages, tools, maxOutputTokens, signal, onText }: Question): Promise<Answer> {
    const offered = Object.entries(tools).map(([name, { description, input }]) => [
      name,
      { description, inputSchema: jsonSchema(input) },
    ]);
    const stream = streamText({
      model: provider(id),
      system,
      messages: withCachePoint(messages),
      tools: Object.fromEntries(offered),
      maxOutputTokens,
      maxRetries: 0,
      abortSignal: signal,
      onError() {},
    });
    for await (const part of stream.fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') onText?.(part.text);
    }
    const [response, usage, reason, rawReason] = await Promise.all([
      stream.response,
      stream.usage,
      stream.finishReason,
      stream.rawFinishReason,
    ]);
    if (reason === 'error' || rawReason === undefined) throw new Error('its answer broke off');
    const content = response.messages.find(({ role }) => role === 'assistant')?.content ?? [];
    const tokens = (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
    return { content: content as Answer['content'], tokens, size: tokens, cutOff: reason === 'length' };
  }

  return (question) => answer(question).catch((error) => Promise.reject(asModelError(error)));
}

/** Anthropic caches a conversation only up to a marked message. Other providers ignore the mark. */
const withCachePoint = (messages: ModelMessage[]): ModelMessage[] =>
  messages.with(-1, {
    ...(messages.at(-1) as ModelMessage),
    providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
  });

function asModelError(error: unknown): ModelError {
  const cause = clip(String((error as Error)?.message ?? error), 1000);
  if (!APICallError.isInstance(error) || (error.statusCode ?? 0) < 400) {
    return new ModelError(`The model call failed: ${cause}`, overflow.test(cause) ? 'summarise' : 'retry');
  }
  const message = `The model call failed with ${error.statusCode}: ${cause}`;
  if (error.statusCode === 413 || (error.statusCode !== 429 && overflow.test(cause)))
    return new ModelError(message, 'summarise');
  const retryAfter = error.responseHeaders?.['retry-after'] ?? '';
  const waitMs = Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || 0;
  return new ModelError(message, error.isRetryable ? 'retry' : 'none', waitMs);
}
