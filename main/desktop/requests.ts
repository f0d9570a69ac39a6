import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { app, BrowserWindow, clipboard, dialog, type OpenDialogOptions, type WebContents } from 'electron';
import { DesktopRequest } from '../../protocol/desktop.ts';
import { thisMachine } from '../../protocol/hosts.ts';
import { exportReceipts } from '../ledger/export.ts';
import type { LocalSupervisor } from './local-supervisor.ts';

const pickers = {
  repository: { title: 'Choose a repository', properties: ['openDirectory'] },
  'agent-file': {
    title: 'Choose an agent.yaml',
    properties: ['openFile'],
    filters: [{ name: 'YAML', extensions: ['yaml', 'yml'] }],
  },
  'task-file': {
    title: 'Choose a checklist or a list of tasks',
    properties: ['openFile'],
    filters: [{ name: 'Markdown or YAML', extensions: ['md', 'markdown', 'txt', 'yaml', 'yml'] }],
  },
} satisfies Record<string, OpenDialogOptions>;

const hostRequests = () => import('./host-requests.ts');

export async function answerDesktop(
  raw: unknown,
  page: WebContents,
  home: string,
  supervisor: LocalSupervisor,
): Promise<unknown> {
  const { data: request } = DesktopRequest.safeParse(raw);
  const window = BrowserWindow.fromWebContents(page) as BrowserWindow;
  switch (request?.type) {
    case 'pick':
      return (await dialog.showOpenDialog(window, pickers[request.what])).filePaths[0] ?? null;
    case 'export': {
      const { canceled, filePath } = await dialog.showSaveDialog(window, {
        title: 'Export receipts',
        defaultPath: 'belay-receipts.jsonl',
      });
      if (canceled) return null;
      if ((request.host ?? thisMachine) === thisMachine)
        await pipeline(exportReceipts(home), createWriteStream(filePath));
      else await (await hostRequests()).exportFrom(home, request.host as string, filePath);
      return filePath;
    }
    case 'copy':
      return clipboard.writeText(request.text);
    case 'paste':
      return clipboard.readText();
    case 'paste-event':
      return page.paste();
    case 'quit':
      return app.quit();
    case 'supervisor':
      if (request.act === 'start') void supervisor.start();
      if (request.act === 'restart') void supervisor.restartWhenAtRest();
      if (request.act === 'cancel-restart') supervisor.cancelRestart();
      return supervisor.status();
    case 'clone':
      return (await hostRequests()).cloneToHost(home, request.host, request.repo);
    case 'fetch':
      return (await hostRequests()).fetchClone(home, request.host, request.path);
    default:
      throw new Error('The desktop knows no such request.');
  }
}
