// Runs one script in a terminal and one on pipes, and waits to be killed.
import { spawn } from 'node:child_process';
import pty from 'node-pty';
import { openEnclosure } from '../../../main/agents/enclosure.ts';
import { Settings } from '../../../protocol/settings.ts';

const { scripts, ...plan } = JSON.parse(process.env.PLAN);
const enclosure = await openEnclosure({ ...plan, port: null, settings: () => Settings.parse({}) });
for (const [index, start] of [pty.spawn, spawn].entries()) {
  const { file, args, ...options } = await enclosure.wrap({ command: ['sh', '-c', scripts[index]], env: {} });
  start(file, args, options);
}
