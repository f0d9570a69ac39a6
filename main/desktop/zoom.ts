import type { WebContents } from 'electron';

const steps: Record<string, number> = { '=': 0.5, '+': 0.5, '-': -0.5, '0': 0 };

/** With no View menu, nothing else would make the text larger. */
export function zoomByKeys(page: WebContents): void {
  page.on('before-input-event', (event, { type, key, control, meta, alt }) => {
    const step = steps[key];
    if (type !== 'keyDown' || alt || !(process.platform === 'darwin' ? meta : control) || step === undefined) return;
    event.preventDefault();
    page.setZoomLevel(step && Math.max(-2, Math.min(3, page.getZoomLevel() + step)));
  });
}
