import { spawn } from 'node:child_process';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Workspace } from './workspace.ts';

export interface RunOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Exit codes that are answers, beside 0. */
  accept?: number[];
  /** `latin1` keeps every byte of a path, whatever its encoding. It applies to the input too. */
  encoding?: 'utf8' | 'latin1';
}

/** Runs git in one place and gives its output. */
export type Git = (args: string[], options?: RunOptions) => Promise<string>;

const limits = { minutes: 5, outputBytes: 256 * 1024 * 1024 };

const locating =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|GRAFT_FILE|SHALLOW_FILE|QUARANTINE_PATH|CONFIG|CONFIG_PARAMETERS|\w+_PATHSPECS)$/;

function environmentWithout(dropped: RegExp, settings: string[] = []): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !dropped.test(name))),
    // A relative entry would find programs in the agent's worktree.
    PATH: (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter),
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_CONFIG_PARAMETERS: ['core.hooksPath=/dev/null', 'core.fsmonitor=false', ...settings]
      .map((each) => `'${each}'`)
      .join(' '),
    LANGUAGE: 'en',
  };
}

/** The user's identity, signing and credentials, without their hooks. What Belay saves there survives a power cut. */
export const userEnvironment = (): NodeJS.ProcessEnv => ({
  ...environmentWithout(locating, ['core.fsync=committed,reference', 'core.filesRefLockTimeout=1000']),
  GIT_OPTIONAL_LOCKS: '0',
});

/** None of the user's config, which may name programs that would run on the agent's files. */
const sterileEnvironment = (): NodeJS.ProcessEnv => ({
  ...environmentWithout(/^GIT_(?!EXEC_PATH$)/),
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
});

/** The program gets a session of its own, so it has no terminal to prompt on and a dying supervisor lets it finish. */
export function run(file: string, args: string[], cwd: string, options: RunOptions): Promise<string> {
  const { input = '', env, accept = [], encoding = 'utf8' } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(file, args, { cwd, env, detached: true });
    const output: Buffer[] = [];
    let bytes = 0;
    let complaint = '';
    let stopped: string | undefined;
    const stop = (why: string) => {
      if (stopped || !child.pid) return;
      stopped = `${file} ${why}, so Belay stopped it.`;
      try {
        process.kill(-child.pid, 'SIGTERM');
      } catch {
        // It had just ended.
      }
    };
    const timer = setTimeout(stop, limits.minutes * 60_000, `ran for ${limits.minutes} minutes`);
    child.on('error', (error) => {
      clearTimeout(timer);
      reject(new Error(`Can't run ${file} in ${cwd}. Check that both exist. (${error.message})`));
    });
    child.stdout.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > limits.outputBytes) stop(`printed over ${limits.outputBytes / 2 ** 20} MB`);
      else output.push(chunk);
    });
    child.stderr.on('data', (chunk: Buffer) => {
      complaint = (complaint + chunk).slice(-4000);
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (!stopped && (code === 0 || accept.includes(code ?? -1))) resolve(Buffer.concat(output).toString(encoding));
      else reject(new Error(stopped ?? (complaint.trim() || `${file} ended with ${signal ?? `status ${code}`}.`)));
    });
    // A program that ends before it has read its input says why through its status.
    child.stdin.on('error', () => {});
    child.stdin.end(input, encoding);
  });
}

const gitIn =
  (cwd: string, environment: () => NodeJS.ProcessEnv, place: NodeJS.ProcessEnv = {}): Git =>
  async (args, options = {}) => {
    const output = await run('git', args, cwd, { ...options, env: { ...environment(), ...place, ...options.env } });
    return output.replace(/\n$/, '');
  };

/** In a checkout of the user's. */
export const userGit = (checkout: string): Git => gitIn(checkout, userEnvironment);

/** In a repository that an agent will be able to write. Only for use before the agent first starts. */
export const setupGit = (dir: string): Git => gitIn(dir, sterileEnvironment);

/** On objects alone. With no worktree and no index, no file of the agent's is read as configuration. */
export const trustedGit = (ws: Workspace): Git => gitIn(ws.trusted, sterileEnvironment, { GIT_DIR: ws.trusted });

export const snapshotIndex = (ws: Workspace): string => join(ws.trusted, 'snapshot-index');

/** On the agent's files, with a git directory and an index that it cannot write. */
export const worktreeGit = (ws: Workspace, dir = ws.worktree, index = snapshotIndex(ws)): Git =>
  gitIn(dir, sterileEnvironment, { GIT_DIR: ws.trusted, GIT_WORK_TREE: dir, GIT_INDEX_FILE: index });

export const splitNul = (output: string): string[] => output.split('\0').filter(Boolean);
export const joinNul = (items: string[]): string => items.map((item) => `${item}\0`).join('');
export const splitLines = (output: string): string[] => output.split('\n').filter(Boolean);

export const isObjectId = (text: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

/** The object that a name stands for, or null. */
export async function resolveName(git: Git, name: string): Promise<string | null> {
  // A range or a negation also passes --verify.
  const id = await git(['rev-parse', '--quiet', '--verify', '--end-of-options', name], { accept: [1] });
  return isObjectId(id) ? id : null;
}

export const isAncestor = async (git: Git, older: string, newer: string): Promise<boolean> =>
  older === newer || (await git(['merge-base', older, newer], { accept: [1] })) === older;

/** For paths read as `latin1`: the name on disk, and the name for a person. */
export const onDisk = (dir: string, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, 'latin1')]);
export const readable = (path: string): string => Buffer.from(path, 'latin1').toString();

/** `add` takes each `latin1` path as it is on disk, even if it has just gone. */
export async function updateIndex(git: Git, verb: 'add' | 'remove', paths: string[]): Promise<void> {
  const flags = verb === 'add' ? ['--add', '--remove', '--replace'] : ['--force-remove'];
  if (paths.length)
    await git(['update-index', '-z', ...flags, '--stdin'], { input: joinNul(paths), encoding: 'latin1' });
}
