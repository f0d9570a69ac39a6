import { unknown } from '../effect.ts';
import { hostEffect } from '../hosts.ts';
import { contentOf, touch } from './call.ts';
import type { Scope } from './scope.ts';
import { field, fields, type Syntax } from './syntax.ts';
import { expandText, expandWhole } from './words.ts';

export const isRedirect = (node: Syntax): boolean => node.type.endsWith('_redirect');

/** Runs `work` with the input that the redirects give it, and gives what is left of its output. */
export function applyRedirects(
  redirects: Syntax[],
  scope: Scope,
  stdin: string,
  work: (stdin: string) => string,
): string {
  const { trace } = scope;
  const sinks: { path: string; appends: boolean }[] = [];
  let input = stdin;
  for (const node of redirects.flatMap((it) => [it, ...fields(it, 'redirect')])) {
    if (node.type === 'heredoc_redirect') input = heredoc(node, scope);
    if (node.type === 'herestring_redirect') input = expandWhole(node.children.at(-1) as Syntax, scope);
    const destination = field(node, 'destination');
    if (!destination) continue;
    const operator = node.children.find((it) => it.field === null)?.type ?? '';
    const target = expandWhole(destination, scope);
    const [, host, port] = /^\/dev\/(?:tcp|udp)\/([^/]+)\/(.*)/.exec(target) ?? [];
    if (host) trace.effects.push(hostEffect('send', host, Number(port), trace.facts));
    else if (operator.endsWith('&') && /^(\d+|-)$/.test(target)) continue;
    else if (operator === '<') input = contentOf(scope, touch(scope, 'read', target));
    else {
      const { path = unknown } = touch(scope, 'write', target);
      if ((field(node, 'descriptor')?.text ?? '1') === '1') sinks.push({ path, appends: operator.endsWith('>>') });
    }
  }
  const output = work(input);
  for (const { path, appends } of sinks) trace.files.set(path, (appends ? (trace.files.get(path) ?? '') : '') + output);
  return sinks.length ? '' : output;
}

function heredoc({ children }: Syntax, scope: Scope): string {
  const part = (type: string) => children.find((it) => it.type === type)?.text ?? '';
  return /['"\\]/.test(part('heredoc_start')) ? part('heredoc_body') : expandText(part('heredoc_body'), scope);
}
