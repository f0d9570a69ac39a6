import { createWorld, until, writeFiles } from '../support/belay.ts';
import { openWindow } from '../support/window.ts';

/** Twenty-five lines of each file change, which makes fifty lines of diff, each with a changed word to mark. */
function sources(files: number, verb: string) {
  const line = (file, n) =>
    n % 12 < 5
      ? `export const total${n} = (cart: Cart) => ${verb}(cart.items, 'price-${file}', ${n}); // in cents\n`
      : `const limit${n} = settings.limits[${file}] ?? ${n};\n`;
  return Object.fromEntries(
    Array.from({ length: files }, (_, file) => [
      `src/part-${file % 40}/file-${file}.ts`,
      Array.from({ length: 60 }, (_, n) => line(file, n)).join(''),
    ]),
  );
}

/** In the page: from the click to the frame after the one that drew a line of the diff. */
async function openQueue(button: HTMLElement) {
  const frame = () => new Promise(requestAnimationFrame);
  const began = performance.now();
  button.click();
  while (!document.querySelector('diffs-container')?.shadowRoot?.querySelector('[data-line]')) await frame();
  await frame();
  return performance.now() - began;
}

/** In the page: 200 frames of a fast wheel, then the scrollbar dragged to the end in 100. */
async function scrollThrough(list: HTMLElement) {
  let worst = 0;
  let last = performance.now();
  for (let frame = 1; frame <= 300; frame++) {
    list.scrollTop = frame <= 200 ? list.scrollTop + 120 : (list.scrollHeight * (frame - 200)) / 100;
    await new Promise(requestAnimationFrame);
    worst = Math.max(worst, performance.now() - last);
    last = performance.now();
  }
  return worst;
}

/** The first diff that a fresh window opens, so loading the viewer is part of the time. */
export async function largeDiff(files: number): Promise<{ firstFileMs: number; worstFrameMs: number }> {
  const world = createWorld({ DISPLAY: process.env.DISPLAY ?? '', XAUTHORITY: process.env.XAUTHORITY ?? '' });
  const w = await openWindow(world);
  try {
    const agent = await w.launch(world.repo(sources(files, 'sum')), { name: 'big' });
    writeFiles(agent.worktree, sources(files, 'addUp'));
    const { id } = await w.call('agents.propose', { agent: agent.id });
    await until(async () => (await w.call('queue.show', { id })).gates.every(({ state }) => state !== 'running'));

    const queue = w.page.getByRole('navigation', { name: 'Belay' }).getByRole('button', { name: /^Queue/ });
    const firstFileMs = await queue.evaluate(openQueue);
    await w.page.getByText(`+${(files * 25).toLocaleString('en')}`).waitFor();
    const worstFrameMs = await w.page.locator('.code-list').evaluate(scrollThrough);
    return { firstFileMs, worstFrameMs };
  } finally {
    await w.quit();
    world.remove();
  }
}
