import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { bareShell } from './bare-shell.ts';
import { systemTool } from './system-tool.ts';

/** A network with nothing but loopback, shared by all the programs of one agent. */
export interface PrivateNetwork {
  /** A process inside it. */
  pid: number;
  /** Takes two socat addresses, with sockets named relative to the folder. Resolves once the first is listening. */
  bridge(listen: string, connect: string): Promise<void>;
  alive(): boolean;
  close(): Promise<void>;
}

const startMs = 30_000;
const keeper = `"$0" -V >/dev/null || exit; echo N listening on >&2
while read -r from to; do "$0" -d -d -t 600 "$from" "$to" </dev/null & done`;

/** The bridges run beside the agent's sandbox and not in it, so neither Ctrl-C nor the agent can end them. */
export async function openPrivateNetwork(socketDir: string): Promise<PrivateNetwork> {
  const [file, ...args] = bareShell(
    'exec "$@"',
    [
      systemTool('bwrap'),
      // With --dev, bubblewrap nests a second user namespace, and the network could not be joined from that one.
      ...['--ro-bind', '/', '/', '--dev-bind', '/dev/null', '/dev/null', '--bind', socketDir, socketDir],
      ...['--unshare-user', '--unshare-net', '--unshare-pid', '--as-pid-1', '--die-with-parent'],
      ...['--cap-drop', 'ALL', '--cap-add', 'CAP_NET_BIND_SERVICE', '--chdir', socketDir, '--info-fd', '3'],
      ...['/bin/sh', '-c', keeper, systemTool('socat')],
    ],
    4,
  );
  const child = spawn(file, args, { cwd: '/', env: {}, stdio: ['pipe', 'ignore', 'pipe', 'pipe'], detached: true });
  const [input, log, info] = [child.stdin, child.stderr as Readable, child.stdio[3] as Readable];
  const closed = once(child, 'close').catch(() => {});
  input?.on('error', () => {});

  let waiting = Promise.withResolvers<void>();
  let lastLine = 'bubblewrap stopped';
  const listeners = new Set<string>();
  createInterface({ input: log }).on('line', (line) => {
    lastLine = line;
    // Each bridge says it again after every connection.
    const who = /socat\[\d+\]/.exec(line)?.[0] ?? '';
    if (line.includes('N listening on') && !listeners.has(who)) {
      listeners.add(who);
      waiting.resolve();
    } else if (/ E (bind|listen|socket)\(/.test(line)) waiting.reject(new Error(line));
  });
  closed.then(() => waiting.reject(new Error(lastLine)));
  const [started] = await Promise.all([text(info), waiting.promise]);

  const alive = () => child.exitCode === null && child.signalCode === null;
  const bridges = new Map<string, Promise<void>>();
  let queue: Promise<unknown> = Promise.resolve();
  return {
    pid: JSON.parse(started)['child-pid'],
    alive,
    bridge(listen, connect) {
      const start = () => {
        if (!alive()) throw new Error("The agent's network has closed.");
        waiting = Promise.withResolvers();
        input?.write(`${listen},fork,backlog=512 ${connect}\n`);
        // Nothing else would notice a bridge that died without a word.
        setTimeout(waiting.reject, startMs, new Error(`socat did not start listening: ${lastLine}`)).unref();
        return waiting.promise;
      };
      const ready = bridges.get(listen) ?? queue.then(start, start);
      if (!bridges.has(listen)) queue = ready;
      bridges.set(listen, ready);
      return ready;
    },
    async close() {
      input?.end();
      await closed;
    },
  };
}
