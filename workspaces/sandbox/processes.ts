import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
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

function read(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function fromProc(pid: string): Process | null {
  const [, name = '', state, parent, leader] = /^\d+ \((.*)\) (\S) (\d+) \d+ (\d+) /s.exec(read(pid, 'stat')) ?? [];
  if (!state || state === 'Z') return null;
  const mark = /^Max file locks +(\d{13,}) /m.exec(read(pid, 'limits'))?.[1] ?? null;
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
  // These files are in memory, where the thread pool costs more than the read.
  while (pids.length > 0) found.push(...(await setImmediate(pids.splice(0, 64).map(fromProc))));
  return found.filter((one) => one !== null);
}
