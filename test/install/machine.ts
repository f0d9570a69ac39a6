// A user's machine, away from the checkout: an environment from scratch, npm, and no compiler.
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { releaseOf } from '../../scripts/electron.js';
import { createWorld, electron, root, writeFiles } from '../support/belay.ts';

const ask = (file, ...args) => execFileSync(file, args, { cwd: root, encoding: 'utf8' }).trim();

/** The Node that npm runs on. The tests themselves run on Electron's. */
export const node = ask('node', '-p', 'process.execPath');
export const electronOverride = { ELECTRON_OVERRIDE_DIST_PATH: releaseOf(electron) };

/** Never rejects. */
export const attempt = ([file, ...args], options) =>
  new Promise((resolve) => {
    execFile(file, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    ).stdin.end();
  });

export async function succeed(command, options) {
  const { code, stdout, stderr } = await attempt(command, options);
  if (code !== 0) throw new Error(`${command.join(' ')} ended with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

export function writePrograms(folder, scripts) {
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
  }
}

export function createMachine() {
  const setting = (name) => [`npm_config_${name}`, ask('npm', 'config', 'get', name)];
  const registry = ['registry', 'cafile', 'cache'].map(setting).filter(([, value]) => value !== 'null');
  const world = createWorld({
    ...Object.fromEntries(registry),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    ...electronOverride,
  });
  world.env.PATH = `${world.tools}:${join(node, '..')}:/usr/bin:/bin`;
  const compilers = ['make', 'cc', 'c++', 'gcc', 'g++', 'clang', 'clang++'];
  writePrograms(
    world.tools,
    Object.fromEntries(compilers.map((name) => [name, 'echo "No compiler here" >&2; exit 1'])),
  );

  return {
    ...world,
    npm: (cwd, ...args) => succeed(['npm', ...args], { cwd, env: world.env }),
    /** A repository with what a commit of the checkout would hold now. */
    clone() {
      const repo = join(world.dir, 'clone');
      const files = ask('git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
      for (const file of files.filter((each) => each && existsSync(join(root, each))))
        cpSync(join(root, file), join(repo, file));
      return world.repo({}, 'clone');
    },
  };
}
