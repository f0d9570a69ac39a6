import { app, Menu, Tray } from 'electron';
import { rendererFile } from './confinement.ts';
import type { MainWindow } from './window.ts';

/** The way back to a closed window. It appears when the window first closes. */
export function createTray(window: MainWindow) {
  let tray: Tray | undefined;
  let waiting = 0;

  function draw() {
    const label = waiting ? `${waiting} waiting for you` : 'Nothing waits for you';
    tray?.setToolTip(`Belay: ${label.toLowerCase()}`);
    tray?.setContextMenu(
      Menu.buildFromTemplate([
        { label: 'Open Belay', click: () => window.show() },
        { label, enabled: waiting > 0, click: () => window.go({ view: 'queue', approval: null }) },
        { type: 'separator' },
        { label: 'Quit Belay', click: () => app.quit() },
      ]),
    );
  }

  return {
    show() {
      tray ??= new Tray(rendererFile('tray.png')).on('click', () => window.show());
      draw();
    },
    count(now: number) {
      waiting = now;
      draw();
    },
  };
}
