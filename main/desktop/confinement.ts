import { join } from 'node:path';
import { app, protocol, session, shell } from 'electron';
import { appRoot } from '../config/app-files.ts';

export const pageUrl = 'belay://window/index.html';
export const rendererFile = (path: string): string => join(appRoot, 'out/renderer', path);

/** Call before Electron is ready. The page gets its own files and nothing else: no navigation, popup or permission. */
export async function confineRenderer(): Promise<void> {
  protocol.registerSchemesAsPrivileged([
    { scheme: 'belay', privileges: { standard: true, secure: true, supportFetchAPI: true, codeCache: true } },
  ]);
  app.on('web-contents-created', (_, contents) => {
    contents.on('will-navigate', (event) => event.url === pageUrl || event.preventDefault());
    contents.setWindowOpenHandler(({ url }) => {
      if (/^https?:\/\//.test(url)) shell.openExternal(url).catch(console.error);
      return { action: 'deny' };
    });
  });

  await app.whenReady();
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // Its dictionaries would be fetched from the network.
  session.defaultSession.setSpellCheckerLanguages([]);
  // A parsed pathname holds no `..`, and it is left encoded so that none can appear.
  // Not `protocol.handle`, which carries each file through JavaScript streams and adds a tenth to the start.
  protocol.registerFileProtocol('belay', ({ url }, answer) => answer(rendererFile(new URL(url).pathname)));
}
