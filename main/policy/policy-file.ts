import { homedir } from 'node:os';
import { isNode, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { defaultRules } from './default-rules.ts';
import { exampleFacts, matchesExample } from './examples.ts';
import { compileMatch, listOf } from './rule.ts';
import { gatedKinds, PolicyFile, type RuleSpec } from './schema.ts';

export const largestPolicyFile = 1024 * 1024;

const builtInGates = ['secrets', 'grounding', 'stop'];

type Fail = (path: PropertyKey[], cause: string) => never;

/** Reads a policy file and checks its examples. Throws a sentence that names the line and the cause. */
export function parsePolicy(text: string, file: string): PolicyFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const failAt = (offset: number, cause: string): never => {
    throw new Error(`${file}, line ${lineCounter.linePos(offset).line}: ${cause.replace(/\.$/, '')}.`);
  };
  const fail: Fail = (path, cause) => {
    const node = document.getIn(path, true);
    if (isNode(node)) return failAt(node.range?.[0] ?? 0, cause);
    return path.length ? fail(path.slice(0, -1), cause) : failAt(0, cause);
  };
  const [error] = [...document.errors, ...document.warnings];
  if (error) failAt(error.pos[0], error.message);

  const data = attempt(() => document.toJS({ reviver: tidy }), [], fail);
  const parsed = PolicyFile.safeParse(data ?? {});
  if (!parsed.success) return fail(...explain(parsed.error.issues[0] as z.core.$ZodIssue));

  const taken = new Set(defaultRules.map(({ id }) => id));
  for (const [i, rule] of parsed.data.rules.entries()) {
    if (taken.has(rule.id)) fail(['rules', i, 'id'], `Another rule already has the id ${rule.id}`);
    taken.add(rule.id);
    checkRule(rule, (path, cause) => fail(['rules', i, ...path], cause));
  }
  for (const list of ['checks', 'declarations'] as const) {
    const names = parsed.data.gates[list].map(({ name }) => name);
    const twice = names.findIndex((name, i) => names.indexOf(name) !== i || builtInGates.includes(name));
    if (twice >= 0) fail(['gates', list, twice], `Another gate already has the name ${names[twice]}`);
  }
  return parsed.data;
}

/** A section with nothing in it, as when every rule is commented out, is the same as none. `Deny` is `deny`. */
function tidy(key: unknown, value: unknown): unknown {
  if (/^(rules|gates|checks|declarations|examples)$/.test(String(key))) return value ?? undefined;
  return key === 'verdict' && typeof value === 'string' ? value.toLowerCase() : value;
}

function attempt<T>(work: () => T, path: PropertyKey[], fail: Fail): T {
  try {
    return work();
  } catch (error) {
    return fail(path, (error as Error).message);
  }
}

function explain(issue: z.core.$ZodIssue): [PropertyKey[], string] {
  if (issue.code === 'unrecognized_keys')
    return [[...issue.path, issue.keys[0] ?? ''], `Unknown key "${issue.keys[0]}"`];
  const inner = issue.code === 'invalid_union' ? issue.errors[0]?.[0] : undefined;
  return [issue.path, `${issue.path.join('.') || 'The file'}: ${(inner ?? issue).message}`];
}

function checkRule({ id, verdict, match, examples }: RuleSpec, fail: Fail): void {
  const gated = listOf(match.kind ?? []).find((kind) => gatedKinds.some((it) => it === kind));
  if (gated && verdict !== 'deny' && verdict !== 'escalate') {
    fail(['verdict'], `${gated} always needs a checker, so no rule can allow it`);
  }
  const matches = attempt(() => compileMatch(match), ['match'], fail);
  const facts = exampleFacts(homedir());
  for (const list of ['match', 'noMatch'] as const) {
    for (const [i, example] of (examples?.[list] ?? []).entries()) {
      const path = ['examples', list, i];
      if (attempt(() => matchesExample(matches, example, facts), path, fail) === (list === 'match')) continue;
      fail(
        path,
        `The rule ${id} ${list === 'match' ? 'does not match this example' : 'matches this example, and must not'}`,
      );
    }
  }
}
