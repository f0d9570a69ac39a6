import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import type { Redactor } from '../../policy/secrets.ts';
import { GatewayError } from './provider-error.ts';

export type Redact = Redactor['redact'];

const mostScans = 50_000;
/** With its quotes. No secret is shorter. */
const shortestLiteral = 8;

/** A conversation is sent whole on each call, so only its new parts need a scan. */
export function rememberScans(redactor: Pick<Redactor, 'redact'>): Redact {
  const scans = new Map<string, Awaited<ReturnType<Redact>> | null>();
  return async (text) => {
    const key = text.length < 64 ? text : hash('sha256', text);
    let scan = scans.get(key);
    if (scan === undefined) {
      const redacted = await redactUnpacked(text, redactor.redact);
      scan = redacted.count > 0 ? redacted : null;
      if (scans.size >= mostScans) scans.clear();
      scans.set(key, scan);
    }
    return scan ?? { text, count: 0 };
  };
}

/** A tool's arguments and output are often JSON inside a string, where an escape hides the start of a key. */
async function redactUnpacked(text: string, redact: Redact) {
  if (!/^\s*[[{]/.test(text) || !parseJson(text)) return redact(text);
  const inner = await redactLiterals(text, new Set(), redact);
  const outer = await redact(inner.text);
  return { text: outer.text, count: inner.count + outer.count };
}

export interface RedactedBody {
  body: Buffer;
  count: number;
  model: string;
}

export async function redactBody(body: Buffer, redact: Redact): Promise<RedactedBody> {
  const text = body.toString();
  const json = parseJson(text);
  const redacted = json === undefined ? await redact(text) : await redactLiterals(text, sealedStrings(json), redact);
  const model = typeof json?.model === 'string' ? (await redact(json.model)).text : '';
  if (redacted.count === 0) return { body, count: 0, model };
  if (!isUtf8(body)) {
    throw new GatewayError(400, 'The request holds a secret among binary data. Send it without the secret.');
  }
  return { body: Buffer.from(redacted.text), count: redacted.count, model };
}

type Fields = Record<string, unknown> | null | undefined;
const items = (value: unknown): Fields[] => (Array.isArray(value) ? value : []);

function parseJson(text: string): Fields {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}

/** What the provider signed or encrypted, and refuses if one byte differs. The model wrote all of it. */
function sealedStrings(json: Fields): Set<unknown> {
  const thinking = items(json?.messages)
    .filter((message) => message?.role === 'assistant')
    .flatMap((message) => items(message?.content))
    .flatMap((block) => {
      if (block?.type === 'thinking' && block.signature) return [block.thinking, block.signature];
      return block?.type === 'redacted_thinking' ? [block.data] : [];
    });
  return new Set([...thinking, ...items(json?.input).map((item) => item?.encrypted_content)]);
}

/** Works on the text, not the parsed value: every other byte stays as sent, and a repeated key hides nothing. */
async function redactLiterals(json: string, sealed: Set<unknown>, redact: Redact) {
  let text = '';
  let copied = 0;
  let count = 0;
  for (let start = json.indexOf('"'), end = 0; start >= 0; start = json.indexOf('"', end)) {
    end = literalEnd(json, start);
    if (end - start < shortestLiteral) continue;
    const value: string = JSON.parse(json.slice(start, end));
    if (sealed.has(value) || isMedia(value)) continue;
    const redacted = await redact(value);
    if (redacted.count === 0) continue;
    text += json.slice(copied, start) + JSON.stringify(redacted.text);
    copied = end;
    count += redacted.count;
  }
  return { text: text + json.slice(copied), count };
}

function literalEnd(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); ; quote = json.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (json[quote - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
}

/** A PNG, JPEG, GIF, WebP or PDF in base64, where a chance match would break the file. */
const isMedia = (value: string) =>
  /^(data:[\w/+.-]+;base64,)?(iVBORw0KGg|\/9j\/|R0lGOD|UklGR|JVBERi)[A-Za-z0-9+/]*={0,2}$/.test(value);
