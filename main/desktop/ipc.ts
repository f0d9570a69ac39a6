import { type IpcMainInvokeEvent, ipcMain, type WebContents } from 'electron';
import type { Answer } from '../../protocol/control.ts';
import type { Supervisor } from '../supervisor.ts';
import { pageUrl } from './confinement.ts';
import type { MainWindow } from './window.ts';

type Connection = ReturnType<Supervisor['connect']>;

interface Dependencies {
  starting: Promise<Supervisor>;
  home: string;
  window: MainWindow;
}

export function serveIpc({ starting, home, window }: Dependencies): void {
  const connections = new WeakMap<WebContents, Connection>();

  /** One for each page load, so that a reload lets go of the terminals that the old page had attached. */
  function connect(supervisor: Supervisor, page: WebContents): Connection {
    const connection = supervisor.connect((event) => page.isDestroyed() || page.send('event', event));
    const close = () => {
      page.off('did-navigate', close).off('render-process-gone', close).off('destroyed', close);
      connections.delete(page);
      connection.close();
    };
    page.on('did-navigate', close).on('render-process-gone', close).on('destroyed', close);
    connections.set(page, connection);
    return connection;
  }

  function handle(channel: string, answer: (page: WebContents, ...args: unknown[]) => Promise<Answer>) {
    ipcMain.handle(channel, ({ sender, senderFrame }: IpcMainInvokeEvent, ...args): Answer | Promise<Answer> => {
      const own = sender === window.current()?.webContents && senderFrame === sender.mainFrame;
      if (!own || senderFrame.url !== pageUrl) return { ok: false, error: "Only Belay's own window may ask this." };
      return answer(sender, ...args).catch((error: Error) => ({ ok: false, error: error.message }));
    });
  }

  handle('control', async (page, method, input) => {
    const supervisor = await starting;
    return (connections.get(page) ?? connect(supervisor, page)).answer(method, input);
  });
  handle('desktop', async (page, request) => {
    const { answerDesktop } = await import('./requests.ts');
    return { ok: true, value: await answerDesktop(request, page, home) };
  });
}
