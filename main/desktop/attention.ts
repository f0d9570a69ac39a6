import { execFile } from 'node:child_process';
import { app, Notification, nativeTheme } from 'electron';
import type { Area } from '../../protocol/control.ts';
import { needsChecker } from '../../protocol/states.ts';
import type { LastingConnection } from '../client/lasting-connection.ts';
import { runningAgents } from './quit.ts';
import { createTray } from './tray.ts';
import type { MainWindow } from './window.ts';

/** macOS refuses the notifications of an app that is not signed. The dock can still bounce, and AppleScript notify. */
function notifyOtherwise(window: MainWindow, title: string, body: string): void {
  window.current()?.flashFrame(true);
  if (process.platform !== 'darwin') return;
  app.dock?.bounce();
  const script = 'on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run';
  execFile('/usr/bin/osascript', ['-e', script, '--', title, body.replaceAll('\0', '')], () => {});
}

/** Keeps the theme, badge and tray current, and shows the supervisor's notices while the person looks elsewhere. */
export async function watchAttention({ call, on, onStatus }: LastingConnection, window: MainWindow) {
  const tray = createTray(window);
  let notifications = false;
  // Held here, since a collected notification loses its click.
  let shown: Notification | undefined;

  function notify(title: string, body: string, open: () => void, isTest = false) {
    if (!isTest && (!notifications || window.current()?.isFocused())) return;
    shown?.close();
    shown = new Notification({ title, body }).on('click', open);
    shown.on('failed', () => notifyOtherwise(window, title, body)).show();
  }

  const read = {
    async settings() {
      const settings = await call('settings.get', {});
      nativeTheme.themeSource = settings.theme;
      notifications = settings.notifications;
    },
    async queue() {
      const waiting = (await call('queue.list', {})).filter(needsChecker);
      app.setBadgeCount(waiting.length);
      tray.count(waiting.length);
    },
  };
  const readers: Partial<Record<Area, () => Promise<void>>> = read;
  on((event) => {
    if (event.type === 'changed') readers[event.area]?.().catch(console.error);
    if (event.type === 'notice') notify(event.title, event.body, () => window.go(event.to), event.isTest);
  });

  app.on('window-all-closed', async () => {
    if ((await runningAgents(call).catch(() => [])).length > 0) {
      tray.show();
      notify('Your agents are still running', 'Come back from the tray, or run belay again.', window.show);
    } else if (process.platform !== 'darwin') app.quit();
  });

  const readAll = () => Promise.allSettled([read.settings(), read.queue()]);
  onStatus(({ state }) => {
    if (state === 'connected') void readAll();
    if (state !== 'lost') return;
    app.setBadgeCount(0);
    tray.count(null);
    notify(
      "Belay's supervisor has stopped",
      'No agent is running on this machine. Open Belay to start it again.',
      window.show,
    );
  });
  await readAll();
}
