import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

export interface Process {
  pid: number;
  parent: number;
  /** The session on Linux, and the process group on macOS. */
  leader: number;
  name: string;
  /** What `tether.ts` put on it or on an ancestor. */
  mark: string | null;
}

async function fromProc(pid: string): Promise<Process | null> {
  const files = await Promise.all(['stat', 'limits'].map((file) => readFile(`/proc/${pid}/${file}`, 'latin1'))).catch(
    () => [],
  );
  const [, name = '', state, parent, leader] = /^\d+ \((.*)\) (\S) (\d+) \d+ (\d+) /s.exec(files[0] ?? '') ?? [];
  if (!state || state === 'Z') return null;
  const mark = /^Max file locks +(\d{13,}) /m.exec(files[1] ?? '')?.[1] ?? null;
  return { pid: Number(pid), parent: Number(parent), leader: Number(leader), name, mark };
}

async function fromPs(): Promise<Process[]> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-AEww', '-o', 'pid=,ppid=,pgid=,state=,command='], {
    maxBuffer: 2 ** 28,
  });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\S*)(.*)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parent: Number(row[2]),
    leader: Number(row[3]),
    name: row[4] ?? '',
    mark: / BELAY_TREE=(\d{13,})/.exec(row[5] ?? '')?.[1] ?? null,
  }));
}

export async function livingProcesses(): Promise<Process[]> {
  if (process.platform !== 'linux') return fromPs();
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const found: (Process | null)[] = [];
  // In batches, so that a fork bomb cannot use up the descriptors needed to find it.
  while (pids.length > 0) found.push(...(await Promise.all(pids.splice(0, 64).map(fromProc))));
  return found.filter((one) => one !== null);
}
