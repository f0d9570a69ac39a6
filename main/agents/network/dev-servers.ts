import { setTimeout } from 'node:timers/promises';
import type { DevServer } from '../../../protocol/agents.ts';
import type { Listening } from '../../../workspaces/sandbox/listeners.ts';

/** Where an agent's servers are found, and how the user's browser gets to each. */
export interface ServerSource {
  /** Differs from the last whenever `list` is likely to. */
  stamp(): Promise<string>;
  list(): Promise<Listening[]>;
  /** The `host:port` on the user's side. */
  open(server: Listening): Promise<string>;
}

export const mostServers = 32;
const lookMs = 1000;
/** One socket can close and another open between two stamps, above all when a server restarts. */
const listEveryLooks = { serving: 5, otherwise: 30 };
/** From here up the system picks the port, as tests let it. */
const firstEphemeral = 32_768;

/** Tells `onChange` which servers there are, until `signal` ends it. */
export async function watchServers(
  source: ServerSource,
  onChange: (servers: DevServer[]) => void,
  signal: AbortSignal,
): Promise<void> {
  let stamp = '';
  let seen = new Set<number>();
  let told = '[]';

  async function look(): Promise<void> {
    const found = new Map((await source.list()).toReversed().map((server) => [server.port, server]));
    // A server that a test opens for a moment gets no link.
    const lasting = [...found.values()].filter(({ port }) => port < firstEphemeral || seen.has(port));
    if (lasting.length < found.size) stamp = '';
    seen = new Set(found.keys());
    const servers: DevServer[] = [];
    for (const server of lasting.sort((a, b) => a.port - b.port).slice(0, mostServers))
      servers.push({ inside: server.port, url: `http://${await source.open(server)}/` });
    if (JSON.stringify(servers) === told) return;
    told = JSON.stringify(servers);
    onChange(servers);
  }

  for (let looks = 0; await setTimeout(lookMs, true, { signal, ref: false }).catch(() => false); looks++) {
    const before = stamp;
    stamp = await source.stamp();
    const every = listEveryLooks[seen.size > 0 ? 'serving' : 'otherwise'];
    // With no descriptor or port to spare, a later round tries again.
    if (stamp !== before || looks % every === 0) await look().catch(() => {});
  }
  onChange([]);
}
