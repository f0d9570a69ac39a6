#!/usr/bin/env node
// The command runs on Electron's Node, which Belay's native modules are tested with.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { findElectron } from '../scripts/electron.js';

function fail({ message }) {
  console.error(message);
  process.exit(1);
}

try {
  const cli = fileURLToPath(new URL('../out/main/cli.js', import.meta.url));
  const electron = findElectron();
  if (!existsSync(cli)) throw new Error('Belay is not built yet. Run `npm run build`.');
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', BELAY_LIFELINE: '3' };
  const child = spawn(electron, [cli, ...process.argv.slice(2)], {
    env,
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('error', fail).on('exit', (code) => process.exit(code ?? 1));
} catch (error) {
  fail(error);
}
