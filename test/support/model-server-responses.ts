// OpenAI Responses, with the tools of Codex.
import type { Dialect } from './model-server.ts';
import { serverSentEvent, textsOf, usage } from './model-server-events.ts';

function addFile(path, content) {
  const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
  return `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\n`;
}

function toolCall(step) {
  if ('run' in step) return { name: 'exec_command', input: { cmd: step.run, yield_time_ms: 30_000 } };
  if ('write' in step) return { name: 'apply_patch', input: addFile(step.write, step.content) };
  if ('read' in step) return { name: 'exec_command', input: { cmd: `cat '${step.read}'` } };
  if ('call' in step) return { namespace: `mcp__${step.server ?? 'belay'}`, name: step.call, input: step.input ?? {} };
  if ('delegate' in step) {
    const input = { task_name: 'helper', message: step.delegate, fork_turns: 'none' };
    return { namespace: 'collaboration', name: 'spawn_agent', input };
  }
  return { name: step.tool, input: step.input };
}

/** In code mode the model has one tool, `exec`, and calls the others from JavaScript. */
function inCodeMode({ namespace, name, input }) {
  const tool = [namespace, name].filter(Boolean).join('__');
  return { name: 'exec', input: `text(await tools.${tool}(${JSON.stringify(input)}))` };
}

function itemFor(step, tools, id) {
  if ('say' in step) {
    return { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: step.say }] };
  }
  const direct = toolCall(step);
  const { input, ...tool } = tools.includes('exec') && !tools.includes(direct.name) ? inCodeMode(direct) : direct;
  const call = { ...tool, call_id: `call_${id}` };
  if (typeof input === 'string') return { type: 'custom_tool_call', ...call, input };
  return { type: 'function_call', ...call, arguments: JSON.stringify(input) };
}

function promptsIn({ type, role, content }) {
  if (type === 'agent_message') return content.map((part) => part.text ?? part.encrypted_content);
  return role && role !== 'assistant' ? textsOf(content) : [];
}

const namesOf = (tools = []) => tools.flatMap((tool) => (tool.tools ? namesOf(tool.tools) : (tool.name ?? tool.type)));

export const responses: Dialect = {
  route: '/responses',
  read: (body) => ({
    prompts: body.input.flatMap(promptsIn),
    results: body.input.filter(({ type }) => type?.endsWith('_output')).map(({ output }) => textsOf(output).join('\n')),
    tools: namesOf([...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])]),
    turn: body.input.filter(({ role, type }) => role === 'assistant' || type?.endsWith('_call')).length,
    body,
  }),
  answer(step, { body, tools }, id) {
    const item = itemFor(step, tools, id);
    const response = { id: `resp_${id}`, model: body.model };
    const total = { ...usage, total_tokens: usage.input_tokens + usage.output_tokens };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { ...response, status: 'completed', output: [item], usage: total } },
    ].map(serverSentEvent);
  },
};
