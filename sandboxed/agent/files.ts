import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Outcome } from './parts.ts';

const largestMb = 8;

async function readText(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(`${path} is not a file. List a folder with the shell.`);
  if (stats.size > largestMb * 1024 * 1024) throw new Error(`${path} is over ${largestMb} MB. Use the shell on it.`);
  const bytes = await readFile(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error(`${path} is not UTF-8 text. Use the shell on it.`);
  return bytes.toString();
}

export async function readLines(path: string, from: number, count: number): Promise<Outcome> {
  const lines = (await readText(path)).split(/(?<=\n)/);
  const shown = lines.slice(from - 1, from - 1 + count);
  const part = shown.length < lines.length ? `\n[${shown.length} of ${lines.length} lines, from line ${from}]` : '';
  return { ok: true, text: shown.join('') + part || '[The file is empty.]' };
}

export async function writeText(path: string, content: string): Promise<Outcome> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
  return { ok: true, text: `Wrote ${path}.` };
}

export async function replaceText(path: string, old: string, replacement: string): Promise<Outcome> {
  const text = await readText(path);
  // Models write LF whatever the file has.
  const crlf = text.includes('\r\n') && (!text.includes(old) || !/(?<!\r)\n/.test(text));
  const inKind = (part: string) => (crlf ? part.replace(/\r?\n/g, '\r\n') : part);
  const pieces = text.split(inKind(old));
  if (pieces.length === 2) return writeText(path, pieces.join(inKind(replacement)));
  const advice = pieces.length === 1 ? 'Read the file again.' : 'Give more of the lines around it.';
  throw new Error(`"old" must occur once in ${path}, and occurs ${pieces.length - 1} times. ${advice}`);
}
