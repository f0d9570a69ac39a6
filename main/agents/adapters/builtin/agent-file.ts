import { readFile, stat } from 'node:fs/promises';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { AgentFile, releasedTools } from '../../../../protocol/built-in-agent.ts';
import { showHidden } from '../../../../protocol/hidden-characters.ts';
import { namedTools } from '../../../gateway/named-tools.ts';

const largestKb = 256;
const kindsOfTools = [
  ...Object.entries(releasedTools),
  ...Object.entries(namedTools).map(([name, { kind }]) => [name, kind] as const),
];
const allTools = kindsOfTools.map(([name]) => name);
/** A tool can be given by its name or by the kind of its action. */
const toolsCalled = (word: string) => kindsOfTools.filter((pair) => pair.some((each) => each === word)).map(([n]) => n);

type Path = PropertyKey[];

export interface Definition extends AgentFile {
  tools: string[];
  /** An error that names the line of that setting. */
  problem(path: Path, cause: string): Error;
}

export async function readAgentFile(file: string): Promise<Definition> {
  const lineCounter = new LineCounter();
  const text = await readText(file);
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const at = (offset: number, cause: string) =>
    new Error(showHidden(`${file}, line ${lineCounter.linePos(offset).line}: ${cause.replace(/\.?$/, '.')}`));
  const problem = (path: Path, cause: string) => at(offsetOf(document, path), cause);

  // What a copy from a web page leaves behind, and YAML reports as something else.
  const pasted = /^(```)|^ *(?:\w+:)?\u00a0/m.exec(text);
  if (pasted && document.errors.length > 0) {
    throw at(pasted.index, pasted[1] ? 'Remove the ``` lines' : 'Replace the no-break space with a plain one');
  }
  const [broken] = document.errors;
  if (broken?.code === 'MULTIPLE_DOCS') throw at(broken.pos[0], 'A file defines one agent. Remove the second ---');
  if (broken) throw at(broken.pos[0], broken.message);
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw at(alias.range?.[0] ?? 0, 'A value that starts with * needs quotes');
    },
  });
  if (!isMap(document.contents)) throw at(0, 'An agent needs at least a name and a model, as `name: fixer`');

  const parsed = AgentFile.safeParse(document.toJS(), { reportInput: true });
  if (!parsed.success) {
    // A misspelt key is also a missing one, and the misspelling is the cause.
    const { issues } = parsed.error;
    throw problem(
      ...explain(issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue)),
    );
  }
  const tools = (parsed.data.tools ?? allTools).flatMap((word, index) => {
    const names = toolsCalled(word);
    if (names.length > 0) return names;
    throw problem(['tools', index], `There is no tool "${word}". Use ${allTools.join(', ')}`);
  });
  return { ...parsed.data, tools: [...new Set(tools)], problem };
}

async function readText(file: string): Promise<string> {
  const stats = await stat(file).catch(() => null);
  if (!stats?.isFile()) throw new Error(`There is no agent file at ${file}. Check the path.`);
  if (stats.size > largestKb * 1024) throw new Error(`${file} is over ${largestKb} KB. Shorten its instructions.`);
  const bytes = await readFile(file);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

function explain(issue: z.core.$ZodIssue): [Path, string] {
  if (issue.code === 'unrecognized_keys') {
    const path = [...issue.path, issue.keys[0] ?? ''];
    const cause = /(key|token|secret|password)$/i.test(path.join('.'))
      ? "Keys never go in this file. Put it in the environment or the OS keychain, and its variable's name in model.apiKeyEnv"
      : `There is no such setting. Use ${settingsUnder(issue.path[0]).join(', ')}`;
    return [path, `${path.join('.')}: ${cause}`];
  }
  const missing = issue.code === 'invalid_type' && issue.input == null;
  return [issue.path, `${issue.path.join('.')}${missing ? ' is missing. Add it' : `: ${issue.message}`}`];
}

function settingsUnder(section: PropertyKey | undefined): string[] {
  const { model, limits } = AgentFile.shape;
  const schema = section === 'model' ? model : section === 'limits' ? limits.out.unwrap() : AgentFile;
  return Object.keys(schema.shape);
}

/** Where a setting is written, or else the nearest one that holds it. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
