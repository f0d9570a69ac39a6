// OpenAI chat completions, with the tools of the built-in agent.
import type { Dialect } from './model-server.ts';
import { textsOf, usage } from './model-server-events.ts';

function toolCall(step) {
  if ('run' in step) return { name: 'shell', input: { command: step.run } };
  if ('write' in step) return { name: 'file_write', input: { path: step.write, content: step.content } };
  if ('read' in step) return { name: 'file_read', input: { path: step.read } };
  return { name: step.call ?? step.tool, input: step.input ?? {} };
}

/** The events of one streamed answer. */
export const chatEvents = (delta: object, finish_reason: string): string[] =>
  [
    { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage: { prompt_tokens: usage.input_tokens, completion_tokens: usage.output_tokens } },
  ]
    .map((chunk) => JSON.stringify({ id: 'chatcmpl-1', object: 'chat.completion.chunk', ...chunk }))
    .concat('[DONE]')
    .map((data) => `data: ${data}\n\n`);

export const chat: Dialect = {
  route: '/chat/completions',
  read(body) {
    const from = (...roles) => body.messages.filter(({ role }) => roles.includes(role));
    return {
      prompts: from('system', 'user').flatMap(({ content }) => textsOf(content)),
      results: from('tool').map(({ content }) => textsOf(content).join('\n')),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      turn: from('assistant').length,
      body,
    };
  },
  answer(step, _, id) {
    if ('say' in step) return chatEvents({ content: step.say }, 'stop');
    const { name, input } = toolCall(step);
    const call = { index: 0, id: `call_${id}`, type: 'function', function: { name, arguments: JSON.stringify(input) } };
    return chatEvents({ tool_calls: [call] }, 'tool_calls');
  },
};
