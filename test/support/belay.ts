import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { connect, connectIfServing } from '../../main/client/connection.ts';
import { findElectron } from '../../scripts/electron.js';

export const root = join(import.meta.dirname, '../..');
export const agentClis = join(root, 'test/agent-clis/node_modules/.bin');
export const electron = process.versions.electron ? process.execPath : findElectron();

/** Waits until `probe` gives something truthy, and returns that. */
export async function until(probe, what = String(probe), seconds = 90) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await setTimeout(40)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** An orphan stays a zombie where nothing reaps it. */
export function hasEnded(pid) {
  if (process.platform === 'linux') return !existsSync(`/proc/${pid}/cwd`);
  return spawnSync('kill', ['-0', String(pid)]).status !== 0;
}

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** A throwaway machine: a HOME, a data folder, and an environment built from scratch. */
export function createWorld(extraEnv = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'belay-')));
  const home = join(dir, 'data');
  const userHome = join(dir, 'home');
  const tools = join(dir, 'tools');
  writeFiles(userHome, { '.gitconfig': '[user]\nname = Test Checker\nemail = checker@example.invalid\n' });
  mkdirSync(tools);
  // No test reaches the machine's own power management. A file says whether the stand-in runs.
  for (const name of ['systemd-inhibit', 'caffeinate'])
    writeFileSync(join(tools, name), '#!/bin/sh\ntouch "$HOME/awake"; cat; rm "$HOME/awake"\n', { mode: 0o755 });
  const node = execFileSync('sh', ['-c', 'command -v node'], { encoding: 'utf8' }).trim();
  const PATH = [agentClis, tools, '/usr/bin', '/bin', dirname(node)].join(':');
  const env = { HOME: userHome, BELAY_HOME: home, PATH, LANG: 'C.UTF-8', SHELL: '/bin/bash', ...extraEnv };
  const git = (repo, ...args) =>
    execFileSync('git', ['-C', repo, ...args], { env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  return {
    dir,
    home,
    userHome,
    /** On PATH, for stand-in programs. */
    tools,
    env,
    git,
    commit(repo, files, message = 'Change files') {
      writeFiles(repo, files);
      git(repo, 'add', '-A');
      git(repo, 'commit', '-m', message);
    },
    repo(files = { 'README.md': '# Shop\n' }, name = 'shop') {
      const repo = join(dir, name);
      mkdirSync(repo, { recursive: true });
      git(repo, 'init', '--initial-branch=main');
      this.commit(repo, files, 'Begin');
      return repo;
    },
    /** Runs the built command. Never rejects. */
    cli: (args, { input = '', env: more = {} } = {}) =>
      new Promise((resolve) => {
        const options = { env: { ...env, ...more, ELECTRON_RUN_AS_NODE: '1' }, cwd: dir, maxBuffer: 2 ** 28 };
        execFile(electron, [join(root, 'out/main/cli.js'), ...args], options, (error, stdout, stderr) =>
          resolve({ code: error ? error.code : 0, stdout, stderr }),
        )
          .stdin.on('error', () => {})
          .end(input);
      }),
    /** Ends the supervisor that a window or `belay start` has left on this data folder, if there is one. */
    async endSupervisor(signal = 'SIGTERM') {
      const connection = await connectIfServing(home);
      const hello = await connection?.call('hello', {}).catch(() => null);
      connection?.close();
      if (!hello) return;
      process.kill(hello.pid, signal);
      await until(() => hasEnded(hello.pid), 'the supervisor to end');
    },
    remove: () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** What a test does with a running supervisor, with or without a window. */
export function drive(world, call) {
  const agent = async (name) => (await call('agents.list', {})).find((each) => each.name === name || each.id === name);

  /** Posts to an agent's socket, as the agent would. A string is sent as it is. */
  const post = (maker, body, { path = '/v1/actions', signal } = {}) =>
    new Promise((resolve, reject) => {
      const socketPath = join(world.home, 'run', maker.id, 'action.sock');
      // Node ends a long body with an empty write, which fails if the answer has closed the connection by then.
      const headers = { connection: 'keep-alive' };
      request({ socketPath, path, method: 'POST', headers, signal, agent: false }, (answer) => resolve(json(answer)))
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    });

  return {
    call,
    agent,
    post,
    ask: (maker, kind, args, { key = randomUUID(), signal } = {}) => post(maker, { key, kind, args }, { signal }),
    /** By default a command that only waits, so that the test can act in its name. */
    launch: (repo, options = {}) =>
      call('agents.launch', {
        repo,
        agent: 'command',
        ...(!options.agent && { command: ['sleep', 'infinity'] }),
        ...options,
      }),
    inState: (name, ...states) =>
      until(async () => [await agent(name)].find((each) => states.includes(each?.state)), `${name} to be ${states}`),
    /** The agent's pending approval, once there is one. */
    held: (name, kind) =>
      until(
        async () => (await call('queue.list', {})).find((row) => row.agent === name && (!kind || row.kind === kind)),
        `an approval for ${name}`,
      ),
    approve: ({ id, fingerprint }, more = {}) => call('queue.approve', { id, fingerprint, ...more }),
    /** Oldest first. */
    receipts: (filter = {}) => call('evidence.list', { after: 0, limit: 1000, ...filter }),
    async screen(name, shell = false) {
      const { screen } = await call('terminal.attach', { agent: name, shell });
      await call('terminal.detach', { agent: name, shell });
      // biome-ignore lint/suspicious/noControlCharactersInRegex: a gap on the screen is a cursor movement
      return stripVTControlCharacters(screen.replace(/\x1b\[(\d+)C/g, (_, cells) => ' '.repeat(Number(cells))));
    },
  };
}

/** A real `belay serve`. `stop` ends it and removes the world; `kill` and `restart` keep the world. */
export async function startBelay({
  env = {},
  world = createWorld(env),
  entry = [join(root, 'out/main/cli.js'), 'serve'],
} = {}) {
  let child;
  let connection;
  let exited;
  let log = '';
  let ending = null;

  async function start() {
    child = spawn(electron, entry, {
      env: { ...world.env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    exited = once(child, 'close');
    child.on('exit', (code, signal) => {
      ending = signal ?? `status ${code}`;
    });
    child.stderr.on('data', (data) => {
      log += data;
    });
    if (!(await Promise.race([once(child.stdout, 'data'), exited.then(() => null)])))
      throw new Error(`belay serve failed: ${log}`);
    child.stdout.resume();
    connection = await connect(world.home);
  }

  async function kill(signal = 'SIGKILL') {
    child.kill(signal);
    await exited;
    connection.close();
  }

  await start();
  return {
    ...world,
    ...drive(world, (method, input) => connection.call(method, input)),
    world,
    start,
    kill,
    pid: () => child.pid,
    /** What the supervisor has printed on standard error. */
    log: () => log,
    /** How it last ended, or null. */
    ending: () => ending,
    on: (listener) => connection.on(listener),
    async restart(signal = 'SIGKILL') {
      await kill(signal);
      await start();
    },
    async stop() {
      await kill('SIGTERM');
      world.remove();
    },
  };
}
