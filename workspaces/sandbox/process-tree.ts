import { setTimeout as delay } from 'node:timers/promises';
import { livingProcesses, type Process } from './processes.ts';

const graceMs = 1000;
const killMs = 10_000;

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone, or it changed to a user whom we cannot signal.
  }
}

function withOffspring(all: Process[], belongs: (one: Process) => boolean): Process[] {
  const tree = new Set(all.filter(belongs));
  for (const { pid } of tree) {
    for (const other of all) if (other.parent === pid || other.leader === pid) tree.add(other);
  }
  return [...tree].filter(({ pid }) => pid !== process.pid);
}

async function end(all: Process[], belongs: (one: Process) => boolean): Promise<void> {
  let tree = withOffspring(all, belongs);
  // Bubblewrap would take its program down at once, with no time to save anything.
  for (const { pid, name } of tree) if (name !== 'bwrap') send(pid, 'SIGTERM');

  const started = Date.now();
  while (tree.length > 0 && Date.now() - started < killMs) {
    if (Date.now() - started > graceMs) for (const { pid } of tree) send(pid, 'SIGKILL');
    await delay(20);
    const known = new Set(tree.map(({ pid }) => pid));
    tree = withOffspring(await livingProcesses(), (one) => belongs(one) || known.has(one.pid));
  }
}

/** Ends a process and all that it started. Daemons are found too, if it was tethered. */
export async function endTree(pid: number): Promise<void> {
  if (!Number.isInteger(pid) || pid <= 1 || pid === process.pid) throw new Error(`Can't end process ${pid}.`);
  const all = await livingProcesses();
  const [mark, ownMark] = [pid, process.pid].map((id) => all.find((one) => one.pid === id)?.mark);
  // A mark that the supervisor itself inherited is on everything it starts.
  const marked = (one: Process) => Boolean(mark) && mark !== ownMark && one.mark === mark;
  await end(all, (one) => one.pid === pid || one.leader === pid || marked(one));
}

/** Ends every tree of one tether. */
export async function endFamily(family: string): Promise<void> {
  if (!/^\d{12}$/.test(family)) throw new Error(`"${family}" does not name a tether.`);
  await end(await livingProcesses(), ({ mark }) => mark?.startsWith(family) ?? false);
}
