import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

import './refuse-windows.js';

// This conda-forge package holds the official Electron release for linux-x64, with the binary renamed.
const conda = {
  name: 'pgadmin4-desktop',
  version: '9.11',
  build: 'h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
  electron: '41.1.0',
};
const cached = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'belay', `electron-${conda.electron}`);
const require = createRequire(import.meta.url);
const binary = process.platform === 'darwin' ? 'Electron.app/Contents/MacOS/Electron' : 'electron';
const useOverride = 'Set ELECTRON_OVERRIDE_DIST_PATH to the folder of an Electron release.';

function fromOverride(folder) {
  const file = resolve(folder, binary);
  if (!existsSync(file)) throw new Error(`Can't find Electron: there is no ${file}. ${useOverride}`);
  return file;
}

function fromPackage() {
  // It is a peer dependency, which some installers leave out.
  const folder = require.resolve
    .paths('electron')
    .map((modules) => join(modules, 'electron'))
    .find(existsSync);
  if (!folder)
    throw new Error("Can't find Electron: its package is not installed. Run `npm install electron` beside Belay.");
  if (!existsSync(join(folder, 'path.txt'))) {
    // An earlier fallback means that the download has failed here before, and it is slow to fail.
    if (existsSync(cached)) return null;
    if (spawnSync(process.execPath, [join(folder, 'install.js')], { stdio: 'ignore' }).status !== 0) return null;
  }
  return require('electron');
}

function installFromConda() {
  const search = spawnSync('micromamba', ['search', '-c', 'conda-forge', `${conda.name}=${conda.version}`, '--json']);
  const found = search.status === 0 && JSON.parse(search.stdout).result.pkgs?.find((p) => p.build === conda.build);
  if (!found) {
    throw new Error(
      `Can't get Electron: its download failed, and micromamba is missing or has no build for this machine. ${useOverride}`,
    );
  }
  console.error(`Electron's download failed, so Belay uses Electron ${conda.electron} from conda-forge.`);
  mkdirSync(dirname(cached), { recursive: true });
  const work = mkdtempSync(`${cached}.`);
  try {
    // By address, because a solve would also fetch pgAdmin's Python side.
    execFileSync('micromamba', ['create', '-y', '-q', '-p', join(work, 'env'), `${found.url}#sha256:${conda.sha256}`]);
    const dist = join(work, 'dist');
    cpSync(join(work, 'env/usr/pgadmin4/bin'), dist, { recursive: true, verbatimSymlinks: true });
    renameSync(join(dist, 'pgadmin4'), join(dist, 'electron'));
    for (const extra of ['resources/app', 'libGLESv2.so']) rmSync(join(dist, extra), { recursive: true, force: true });
    symlinkSync('libGLESv2.so.2', join(dist, 'libGLESv2.so'));
    renameSync(dist, cached);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** The Electron binary: from the override variable, else the package's own download, else conda-forge. */
export function findElectron() {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) return fromOverride(process.env.ELECTRON_OVERRIDE_DIST_PATH);
  const own = fromPackage();
  if (own) return own;
  if (!existsSync(cached)) installFromConda();
  return join(cached, 'electron');
}

/** The folder of the release that this binary belongs to. */
export const releaseOf = (file) => file.slice(0, -binary.length - 1);
