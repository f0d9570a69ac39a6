import { EnvHttpProxyAgent, fetch } from 'undici';
import type { Outcome } from './parts.ts';

const longestPage = 500_000;
const timeoutMs = 5 * 60_000;

/** A redirect is not followed, because each address needs a verdict of its own. */
export async function fetchPage(url: string, signal: AbortSignal): Promise<Outcome> {
  const dispatcher = new EnvHttpProxyAgent({ proxyTunnel: false });
  try {
    const options = { dispatcher, signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]) };
    const response = await fetch(url, { ...options, redirect: 'manual' });
    const location = response.headers.get('location');
    let text = `HTTP ${response.status}${location ? `, see ${URL.parse(location, url)}` : ''}\n\n`;
    const decoder = new TextDecoder();
    for await (const chunk of response.body ?? []) {
      text += decoder.decode(chunk, { stream: true });
      if (text.length > longestPage) break;
    }
    return { ok: response.status < 400, text };
  } catch (error) {
    const { message, cause } = error as Error;
    throw new Error(`Can't fetch ${url}: ${(cause as Error | undefined)?.message ?? message}`);
  } finally {
    await dispatcher.destroy();
  }
}
