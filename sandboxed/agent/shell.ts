import { spawn } from 'node:child_process';
import { addAbortListener, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from './parts.ts';

const keptAtEachEnd = 100_000;
/** A server started with `&` holds the pipes open after its shell has ended. */
const drainMs = 250;

export async function runShell(command: string, cwd: string, seconds: number, signal: AbortSignal): Promise<Outcome> {
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  // A session of its own keeps it off the agent's terminal, and lets one signal end all that it started.
  const child = spawn('bash', ['-c', '--', command], { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  let head = '';
  let tail = '';
  let dropped = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      if (head.length < keptAtEachEnd) head += text;
      else {
        dropped ||= tail.length + text.length > keptAtEachEnd;
        tail = (tail + text).slice(-keptAtEachEnd);
      }
    });
  }
  const closed = new Promise((resolve) => child.once('close', resolve));
  const kill = () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
  };
  const timeout = AbortSignal.timeout(seconds * 1000);
  const listeners = [signal, timeout].map((each) => addAbortListener(each, kill));
  process.once('exit', kill);
  try {
    const [exitCode, killedBy] = await once(child, 'exit');
    const timedOut = timeout.aborted;
    await Promise.race([closed, sleep(drainMs)]);
    const killed = timedOut ? `Stopped after ${seconds} s (limits.commandSeconds).` : `Ended by ${killedBy}.`;
    const output = (head + (dropped ? '\n[more output left out]\n' : '') + tail).trimEnd();
    const text = `${output}\n${exitCode === null ? killed : `Exit code ${exitCode}.`}`
      .replace(/^\n/, '')
      .toWellFormed();
    return { ok: exitCode === 0, text, ...(exitCode !== null && { exitCode }) };
  } catch (error) {
    throw new Error(`Can't start bash in ${cwd}: ${(error as Error).message}. Check that the folder exists.`);
  } finally {
    for (const listener of listeners) listener[Symbol.dispose]();
    process.off('exit', kill);
  }
}
