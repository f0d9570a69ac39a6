import { dirname } from 'node:path';
import { isKnown, unknown } from '../effect.ts';
import { assigned, nested, type Scope, separator, spend, subshell, variable } from './scope.ts';
import { field, type Syntax, Unparsed } from './syntax.ts';

/** Marks braces and commas that are not quoted, until the word is whole. */
const marks: Record<string, string> = { '{': '\u001c', ',': '\u001d', '}': '\u001e' };
const [open, comma, close] = Object.values(marks) as [string, string, string];
const innermostBraces = new RegExp(`${open}([^${open}${close}]*)${close}`);
const unmark = (word: string) => word.replaceAll(open, '{').replaceAll(comma, ',').replaceAll(close, '}');

/** The arguments that a word becomes. Commands inside it are followed on the way. */
export function expand(node: Syntax, scope: Scope): string[] {
  const text = piece(node, scope, false);
  if (node.type !== 'concatenation' && !text.includes(separator) && text !== '') return [unmark(text)];
  const words = text.split(separator).flatMap((word) => alternatives(word, scope));
  return /["']/.test(node.text) ? words : words.filter(Boolean);
}

/** A word that is not split, as on the right of an assignment. */
export const expandWhole = (node: Syntax, scope: Scope): string => unmark(piece(node, scope, true));

function alternatives(word: string, scope: Scope): string[] {
  const found = innermostBraces.exec(word);
  if (!found) return [unmark(word)];
  spend(scope, 'expanded', word.length + 500);
  const [whole, inner = ''] = found;
  const choices = inner.includes(comma) ? inner.split(comma) : [`{${inner}}`];
  const around = (choice: string) => word.slice(0, found.index) + choice + word.slice(found.index + whole.length);
  return nested(scope, () => choices.flatMap((choice) => alternatives(around(choice), scope)));
}

function piece(node: Syntax, scope: Scope, quoted: boolean): string {
  const split = (value: string) => (quoted ? value : value.replace(/\s+/g, separator));
  const { text, children } = node;
  switch (node.type) {
    case 'word':
      if (/`|\$\(/.test(text)) expandText(text, scope);
      return text
        .trimStart()
        .replace(/\\(.)|[{,}]/gs, (mark, escaped) => escaped ?? marks[mark])
        .replace(/^~([\w+-]*)(?=\/|$)/, (tilde, user) => (text.startsWith('\\') ? tilde : homeOf(user, scope)));
    case 'raw_string':
      return text.slice(1, -1);
    case 'ansi_c_string':
      return decodeEscapes(text.slice(2, -1));
    case 'string':
      return nested(scope, () => doubleQuoted(node, scope));
    case 'simple_expansion':
      return split(variable(scope, text.trim().slice(1)));
    case 'expansion':
      return split(nested(scope, () => parameter(node, scope)));
    case 'command_substitution':
      return split(substitute(node, scope).trimEnd());
    case 'process_substitution': {
      const path = `/dev/fd/${scope.trace.files.size + 63}`;
      scope.trace.files.set(path, substitute(node, scope));
      return path;
    }
    case 'array':
      return children
        .slice(1, -1)
        .flatMap((item) => expand(item, scope))
        .join(separator);
    case 'arithmetic_expansion':
    case 'brace_expression':
      for (const child of children) nested(scope, () => piece(child, scope, true));
      return '1';
    default:
      return children.length ? nested(scope, () => children.map((it) => piece(it, scope, quoted)).join('')) : text;
  }
}

function homeOf(user: string, scope: Scope): string {
  if (user === '+' || user === '-') return variable(scope, user === '+' ? 'PWD' : 'OLDPWD');
  return user ? `${dirname(scope.trace.facts.userHome)}/${user}` : variable(scope, 'HOME');
}

function doubleQuoted({ text, start, children }: Syntax, scope: Scope): string {
  const literal = (from: number, to: number) => text.slice(from, to).replace(/\\([$`"\\])|\\\n/g, '$1');
  let result = '';
  let at = 1;
  for (const child of children.filter((it) => it.children.length > 0)) {
    // The grammar counts the blanks before an expansion as a part of it.
    const begins = child.end - start - child.text.trimStart().length;
    result += literal(at, begins) + piece(child, scope, true);
    at = child.end - start;
  }
  return result + literal(at, -1);
}

function parameter({ children }: Syntax, scope: Scope): string {
  const [, subject, operator, ...rest] = children.slice(0, -1);
  if (!subject) return unknown;
  const name = (field(subject, 'name') ?? subject).text;
  const operand = rest.map((it) => piece(it, scope, true)).join('');
  if (subject.type === 'subscript') piece(subject, scope, true);
  if (name === '#') return '1';
  const value = variable(scope, name);
  if (!operator || operator.text.endsWith('?')) return value;
  // A name that this command never set most likely takes its default, so that is the value to judge.
  if (/^:?[-=]$/.test(operator.text)) return assigned(scope, name) || operand || value;
  if (operator.text.endsWith('+')) return operand;
  if (!isKnown(value) || !operator.text.startsWith('%')) return unknown;
  if (/^\.[\w*.]+$/.test(operand)) return value.replace(/(?<=[^/.])\.[^./]*$/, '');
  return operand === '/' ? value.replace(/\/$/, '') : unknown;
}

function substitute({ text, children }: Syntax, scope: Scope): string {
  const inner = subshell(scope);
  if (text.trimStart().startsWith('`')) return backticks(text.trim().slice(1, -1), inner);
  const body = children.slice(1, -1);
  // `$(< file)` prints the file.
  if (body[0]?.type === 'file_redirect') return scope.trace.follow(`cat ${body[0].text}`, inner, unknown);
  return body.map((it) => scope.trace.follow(it, inner, unknown)).join('');
}

const backticks = (inner: string, scope: Scope) =>
  scope.trace.follow(inner.replace(/\\([`$\\])/g, '$1'), scope, unknown);

/** Expands the body of an unquoted heredoc, in which the grammar misses backticks and indented substitutions. */
export function expandText(text: string, scope: Scope): string {
  const live = /\\([$`\\])|`((?:[^`\\]|\\.)*)`|\$\(|\$\{(\w+)\}|\$(\w+)/gs;
  let result = '';
  let at = 0;
  for (let found = live.exec(text); found; found = live.exec(text)) {
    const [, escaped, ticked, braced, name = braced] = found;
    result += text.slice(at, found.index);
    if (escaped) result += escaped;
    else if (name) result += variable(scope, name);
    else if (ticked !== undefined) result += backticks(ticked, subshell(scope));
    else {
      const end = closingParenthesis(text, live.lastIndex);
      const inner = text.slice(live.lastIndex, end);
      result += scope.trace.follow(inner.startsWith('(') ? `(${inner})` : inner, subshell(scope), unknown).trimEnd();
      live.lastIndex = end + 1;
    }
    at = live.lastIndex;
  }
  return result + text.slice(at);
}

function closingParenthesis(text: string, from: number): number {
  const token = /\\.|'[^']*'|"[^"]*"|[()]/gs;
  token.lastIndex = from;
  for (let depth = 1, found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '(') depth++;
    if (found[0] === ')' && --depth === 0) return found.index;
  }
  throw new Unparsed('a `$(` is never closed');
}

export const decodeEscapes = (text: string): string =>
  text.replace(/\\(?:x([\da-f]{1,2})|u([\da-f]{4})|(0?[0-7]{1,3})|(.))/gis, (_, hex, wide, octal, letter) => {
    if (letter) return { n: '\n', t: '\t', r: '\r' }[letter as string] ?? letter;
    return String.fromCharCode(octal ? Number.parseInt(octal, 8) || 10 : Number.parseInt(hex ?? wide, 16));
  });
