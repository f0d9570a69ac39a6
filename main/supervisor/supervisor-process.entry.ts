// The supervisor in the background. It tells whoever started it that it serves, or why it cannot, and outlives them.
import { enableCompileCache } from 'node:module';
import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import type { StartReport } from '../../protocol/handshake.ts';
import { isRefusal } from '../../protocol/refusal.ts';
import { dataFolder } from '../config/data-folder.ts';

// Left set, it would turn the user's editor into Node.
delete process.env.ELECTRON_RUN_AS_NODE;
// Chromium raises the window's priority where it may, and agents' builds would inherit that.
if (getPriority() < 0) setPriority(0);
const home = dataFolder();
enableCompileCache(join(home, 'window/compiled'));

const report = (message: StartReport) => new Promise((sent) => (process.send ? process.send(message, sent) : sent(0)));

try {
  const { runSupervisor } = await import('./run-process.ts');
  await runSupervisor(home, () => new Promise(() => report({ outcome: 'serving' })));
} catch (error) {
  const problem = (error as Error).message;
  const taken = isRefusal(error, 'supervisor.running');
  console.error(problem);
  await report(taken ? { outcome: 'taken' } : { outcome: 'failed', problem });
  // A service manager starts again after a failure, and another supervisor is none.
  process.exit(taken ? 0 : 1);
}
