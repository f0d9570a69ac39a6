import { mkdirSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { app, dialog, Menu } from 'electron';
import { dataFolder } from '../data-folder.ts';
import { watchAttention } from './attention.ts';
import { confineRenderer } from './confinement.ts';
import { serveIpc } from './ipc.ts';
import { guardQuit } from './quit.ts';
import { createMainWindow } from './window.ts';

async function start() {
  const home = dataFolder();
  const userData = join(home, 'window');
  mkdirSync(userData, { recursive: true, mode: 0o700 });
  app.setPath('userData', userData);
  enableCompileCache(join(userData, 'compiled'));

  // The lock lives in userData, so there is one window for each data folder.
  const demo = process.argv.includes('--demo');
  if (!app.requestSingleInstanceLock({ demo })) return app.exit(0);

  // Elsewhere a menu's accelerators would take Control keys away from the terminals.
  const roles = [{ role: 'appMenu' }, { role: 'editMenu' }, { role: 'windowMenu' }] as const;
  Menu.setApplicationMenu(process.platform === 'darwin' ? Menu.buildFromTemplate([...roles]) : null);

  // The supervisor starts while Chromium loads the page.
  const starting = import('../supervisor.ts').then(({ startSupervisor }) =>
    startSupervisor({ home, env: process.env }),
  );
  const window = createMainWindow();
  serveIpc({ starting, home, window });
  const [supervisor] = await Promise.all([starting, confineRenderer().then(window.load)]);

  const { call } = supervisor.connect(() => {});
  const startDemo = () => call('demo', {}).catch((error) => complain("The demo can't start", error));
  guardQuit({ supervisor, call });
  await watchAttention({ supervisor, window });
  window.show();

  app.on('activate', () => window.show());
  app.on('second-instance', (_event, _argv, _cwd, asked) => {
    window.show();
    if ((asked as { demo: boolean }).demo) void startDemo();
  });
  if (demo) await startDemo();
}

async function complain(message: string, error: Error) {
  console.error(`${message}: ${error.message}`);
  await app.whenReady();
  await dialog.showMessageBox({ type: 'error', title: 'Belay', message, detail: error.message });
}

// Electron's own answer is a blocking dialog, which would stall every agent's next action.
process.on('uncaughtException', (error) => console.error(error));

// Not awaited: Electron is not ready until this module has finished loading.
start().catch(async (error) => {
  await complain("Belay can't start", error);
  app.exit(1);
});
