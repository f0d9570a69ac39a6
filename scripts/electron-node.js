// Runs a script on Electron's Node, which the supervisor and its native modules need.
import { spawnSync } from 'node:child_process';
import { findElectron } from './electron.js';

try {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const { status, error } = spawnSync(findElectron(), process.argv.slice(2), { stdio: 'inherit', env });
  if (error) throw error;
  process.exitCode = status ?? 1;
} catch ({ message }) {
  console.error(message);
  process.exitCode = 1;
}
