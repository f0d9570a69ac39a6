// Runs a script on Electron's Node, which the supervisor and its native modules need.
import { spawnSync } from 'node:child_process';
import { findElectron } from './electron.js';

const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
process.exit(spawnSync(findElectron(), process.argv.slice(2), { stdio: 'inherit', env }).status ?? 1);
