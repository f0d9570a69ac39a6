import { hash, randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import type { Reply, Request } from '../../../protocol/actions.ts';
import type { Upstream } from '../../adapters/adapter.ts';
import type { Redactor } from '../../policy/secrets.ts';
import { upstreamAddress } from './address.ts';
import { readBody, readComplaint } from './body.ts';
import { openConnection } from './connection.ts';
import { redactHeaders, withRealKey } from './headers.ts';
import type { Runs } from './json-strings.ts';
import { maskKey } from './key-mask.ts';
import { createMeter } from './meter.ts';
import { errorEvent, GatewayError, sendError } from './provider-error.ts';
import { redactBody } from './redaction.ts';
import { isEventStream, relayAnswer } from './relay.ts';
import { complaintIn, type Patience, type Trouble, troubleIn } from './trouble.ts';

export interface ModelGateway {
  /** `path` is what follows the base URL, with its query. Never throws. */
  serve(req: IncomingMessage, res: ServerResponse, path: string): Promise<void>;
  close(): Promise<void>;
}

interface GatewayNeeds {
  upstream: Upstream;
  standInKey: string;
  redactor: Pick<Redactor, 'redact'>;
  userEnv: Record<string, string | undefined>;
  ask(request: Request<'model.request' | 'model.response'>, signal?: AbortSignal): Promise<Reply>;
  patience?: Patience;
}

const cancelled = 499;
/** These answer with a count of tokens, and spend none. */
const countingRoute = /\/(count_tokens|input_tokens)$/;

/** Claude Code turns to its fallback model after this many 529s in a row, so it must see them. */
const overloadsShown = 3;

const brokeOff = ({ host }: URL) => ({ status: 500, what: `${host} ended its answer with an error.` });

/** One agent's way to its provider. */
export function createModelGateway(needs: GatewayNeeds): ModelGateway {
  const { upstream, standInKey, redactor, userEnv, ask, patience } = needs;
  const { provider, baseUrl, apiKey } = upstream;
  const redact = (text: string) => redactor.redact(text);
  const runs: Runs = new Map();
  let connection: Promise<Dispatcher> | undefined;
  let overloads = 0;

  async function prepare(req: IncomingMessage, path: string) {
    // Codex takes 426 as the sign to use plain HTTP.
    if (req.headers.upgrade && !/^h2c$/i.test(req.headers.upgrade)) {
      throw new GatewayError(426, "Can't look for secrets in a WebSocket. Use plain HTTP.");
    }
    if (req.method === 'TRACE') throw new GatewayError(405, 'TRACE would echo the key. Use another method.');
    const url = await upstreamAddress(baseUrl, path, redact);
    const { headers, count: inHeaders } = await redactHeaders(req.headers, redact);
    const { body, model, count } = await redactBody(await readBody(req), redact, runs);
    return {
      url,
      method: req.method ?? 'GET',
      headers: withRealKey(headers, standInKey, apiKey),
      body,
      model: model.slice(0, 200) || 'none',
      redactions: count + inHeaders,
    };
  }

  type Prepared = Awaited<ReturnType<typeof prepare>>;

  /** One try, with its two receipts. Gives the trouble, and has sent the agent nothing, if another try is to follow. */
  async function attempt(
    prepared: Prepared,
    res: ServerResponse,
    signal: AbortSignal,
    failures: number,
    onAnswer: () => void,
  ) {
    const { url, model, redactions, ...request } = prepared;
    const free = request.method !== 'POST' || countingRoute.test(url.pathname);
    // A call with no tools is for a title or the like, and the turn does not hang on it.
    const turn = !free && request.body.includes('"tools":[{') ? patience : undefined;
    const ended: Patience['ended'] = (failure) => turn?.ended(failure);
    turn?.began();
    const key = randomUUID();
    const digest = hash('sha256', request.body);
    const before = await ask({ key, kind: 'model.request', args: { model, digest, redactions } }, signal);
    if (!before.proceed) {
      if (!signal.aborted) ended({ status: 400, what: before.reason });
      // Not 403, which the CLIs take for a bad login, or retry.
      throw new GatewayError(400, before.reason);
    }

    const meter = createMeter();
    // Each try waits longer, so that a slow local model gets there in the end.
    const silenceMs = (patience?.silenceMs() ?? 0) * Math.min(2 ** failures, 16);
    let response: Dispatcher.ResponseData | undefined;
    let trouble: Trouble | null = null;
    let what = '';
    let end: (() => void) | GatewayError = () => {};
    try {
      connection ??= openConnection(baseUrl, userEnv);
      const address = { origin: url.origin, path: url.pathname + url.search };
      const timeouts = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
      response = await (await connection).request({ ...request, ...address, ...timeouts, signal }).finally(onAnswer);
      const { statusCode, headers } = response;
      overloads = statusCode === 529 ? overloads + 1 : 0;
      if (statusCode >= 400 && patience && !free) {
        const complaint = await readComplaint(response);
        response = complaint.response;
        const { text } = await redact(maskKey(complaint.text, apiKey));
        what = `${url.host} answered ${statusCode}. ${complaintIn(text)}`.trim();
        if (statusCode !== 529 || overloads > overloadsShown) trouble = troubleIn(url.host, statusCode, headers, text);
      }
      if (!trouble) end = await relayAnswer(response, res, { meter, apiKey, signal });
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      const silent = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code ?? '');
      what = silent
        ? `${url.host} has sent nothing for ${silenceMs / 1000} seconds.`
        : `The call to ${url.host} failed: ${message || code}. Check the server, its URL and your proxy.`;
      end = new GatewayError(signal.aborted ? cancelled : silent ? 504 : 502, what);
      if (patience && !free && !res.headersSent && !signal.aborted)
        trouble = { cause: silent ? 'silence' : 'unreachable', what, resetsAt: null };
    }

    const status = end instanceof GatewayError ? end.status : (response?.statusCode ?? 0);
    const args = { model, status, ...meter.read(), ...(free && { inputTokens: 0, outputTokens: 0 }) };
    // Writing the receipt blocks this thread, so what has been relayed gets one whole turn of the loop to leave first.
    await setImmediate();
    await setImmediate();
    const after = await ask({ key: `${key}:response`, kind: 'model.response', args }, signal);
    if (trouble) return { ...trouble, holdsTurn: turn !== undefined };
    if (status !== cancelled) ended(status >= 400 ? { status, what } : meter.failed() ? brokeOff(url) : undefined);
    if (end instanceof GatewayError) throw end;
    if (after.proceed) return void end();
    const denial = new GatewayError(400, after.reason);
    if (!response || !res.headersSent || !isEventStream(response)) throw denial;
    return void res.end(errorEvent(provider, url.pathname, denial));
  }

  async function call(req: IncomingMessage, res: ServerResponse, path: string, signal: AbortSignal) {
    const prepared = await prepare(req, path);
    let hide = () => {};
    try {
      for (let failures = 0; !signal.aborted; ) {
        const trouble = await attempt(prepared, res, signal, failures, () => hide());
        if (!trouble || !patience) return;
        hide = await patience.waitOut(trouble, ++failures, signal);
      }
    } finally {
      hide();
    }
  }

  return {
    async serve(req, res, path) {
      const gone = new AbortController();
      res.once('close', () => gone.abort());
      try {
        await call(req, res, path, gone.signal);
      } catch (error) {
        req.resume();
        // A stream that broke upstream breaks here too, so that the client retries it as it would without Belay.
        if (res.headersSent) res.destroy();
        else sendError(res, provider, error instanceof GatewayError ? error : new GatewayError(500, String(error)));
      }
    },
    async close() {
      await (await connection?.catch(() => undefined))?.destroy();
    },
  };
}
