import { isDeepStrictEqual } from 'node:util';
import { app, ipcMain, type WebContents } from 'electron';
import type { Answer, Call, Method } from '../../protocol/control.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Connection } from '../client/connection.ts';
import { pageUrl } from './confinement.ts';
import type { Hosts } from './hosts.ts';
import type { LocalSupervisor } from './local-supervisor.ts';
import type { MainWindow } from './window.ts';

interface Dependencies {
  supervisor: LocalSupervisor;
  hosts: Hosts;
  home: string;
  window: MainWindow;
}

export function serveIpc({ supervisor, hosts, home, window }: Dependencies): void {
  const connections = new WeakMap<WebContents, Promise<Connection>>();

  /** One for each page load, so that a reload lets go of the terminals that the old page had attached. */
  function connect(page: WebContents): Promise<Connection> {
    const connecting = supervisor.connect().then((connection) => {
      connection.on((event) => page.isDestroyed() || page.send('event', event));
      return connection;
    });
    const close = () => {
      page.off('did-navigate', close).off('render-process-gone', close).off('destroyed', close);
      if (connections.get(page) === connecting) connections.delete(page);
      connecting.then((connection) => connection.close()).catch(() => {});
    };
    // The page's next call connects again.
    connecting.then((connection) => connection.closed).then(close, close);
    page.on('did-navigate', close).on('render-process-gone', close).on('destroyed', close);
    connections.set(page, connecting);
    return connecting;
  }

  function handle(channel: string, answer: (page: WebContents, ...args: unknown[]) => Promise<unknown>) {
    ipcMain.handle(channel, async ({ sender, senderFrame }, ...args): Promise<Answer> => {
      const own = sender === window.current()?.webContents && senderFrame === sender.mainFrame;
      if (!own || senderFrame.url !== pageUrl) return { ok: false, error: "Only Belay's own window may ask this." };
      return answer(sender, ...args).then(
        (value) => ({ ok: true, value }),
        (error: Error) => ({ ok: false, error: error.message, code: error instanceof Refusal ? error.code : 'failed' }),
      );
    });
  }

  // The supervisor checks the method and its input against their schema, as it does for the command line.
  handle('control', async (page, method, input, host) => {
    const local: Call = async (...call) => (await (connections.get(page) ?? connect(page))).call(...call);
    return hosts.across(local, typeof host === 'string' ? host : undefined)(
      String(method) as Method,
      (input ?? null) as never,
    );
  });
  handle('desktop', async (page, request) => {
    // Every page asks these two as it loads. The others bring zod and SQLite with them.
    if (isDeepStrictEqual(request, { type: 'hosts' })) return hosts.status();
    if (isDeepStrictEqual(request, { type: 'supervisor', act: 'status' })) return supervisor.status();
    return (await import('./requests.ts')).answerDesktop(request, page, home, supervisor);
  });
  hosts.on((event) => window.current()?.webContents.send('event', event));
  app.on('web-contents-created', (_, page) => {
    page.on('did-navigate', hosts.releaseTerminals).on('destroyed', hosts.releaseTerminals);
  });
  supervisor.onStatus((status) => window.current()?.webContents.send('event', { type: 'connection', ...status }));
}
