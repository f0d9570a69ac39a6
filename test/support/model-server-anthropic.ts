// Anthropic Messages, with the tools of Claude Code.
import type { Dialect } from './model-server.ts';
import { serverSentEvent, textsOf, usage } from './model-server-events.ts';

function toolCall(step) {
  if ('run' in step) return { name: 'Bash', input: { command: step.run } };
  if ('write' in step) return { name: 'Write', input: { file_path: step.write, content: step.content } };
  if ('read' in step) return { name: 'Read', input: { file_path: step.read } };
  if ('call' in step) return { name: `mcp__${step.server ?? 'belay'}__${step.call}`, input: step.input ?? {} };
  if ('delegate' in step) {
    return { name: 'Agent', input: { description: 'Help', prompt: step.delegate, subagent_type: 'general-purpose' } };
  }
  return { name: step.tool, input: step.input };
}

export const anthropic: Dialect = {
  route: '/v1/messages',
  read(body) {
    const heard = body.messages.filter(({ role }) => role !== 'assistant').map(({ content }) => content);
    const results = heard.flat().filter((block) => block.type === 'tool_result');
    return {
      prompts: heard.flatMap(textsOf),
      results: results.map(({ content }) => textsOf(content).join('\n')),
      tools: (body.tools ?? []).map(({ name }) => name),
      turn: body.messages.length - heard.length,
      body,
    };
  },
  answer(step, { body }, id) {
    const says = 'say' in step;
    const block = says ? { type: 'text', text: step.say } : { type: 'tool_use', id: `toolu_${id}`, ...toolCall(step) };
    const stop = { stop_reason: says ? 'end_turn' : 'tool_use', stop_sequence: null };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model };
    if (!body.stream) return { ...message, content: [block], ...stop, usage };
    const [empty, delta] = says
      ? [{ text: '' }, { type: 'text_delta', text: block.text }]
      : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    return [
      { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: stop, usage: { output_tokens: usage.output_tokens } },
      { type: 'message_stop' },
    ].map(serverSentEvent);
  },
};
