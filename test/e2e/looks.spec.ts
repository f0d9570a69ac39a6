import type { Page } from '@playwright/test';
import { expect, screenOf, seriousFindings, test } from '../support/window.ts';

/** Controls that the window's edge cuts off, and pages that scroll sideways. */
const overflowing = (page: Page) =>
  page.evaluate(() => {
    const cut = [...document.querySelectorAll('button, input, select, a')].filter(
      (each) => each.getBoundingClientRect().right > innerWidth,
    );
    const wide = [...document.querySelectorAll('html, main, .view, .scroll, .card, .dialog')].filter(
      (each) => each.scrollWidth > each.clientWidth,
    );
    return [...cut, ...wide].map((each) => each.outerHTML.slice(0, 160));
  });

for (const theme of ['light', 'dark'] as const) {
  test(`in ${theme} at 1024 px, each view fits and has no serious axe finding`, async ({ open }) => {
    test.slow();
    const w = await open();
    const { page } = w;
    await w.theme(theme);
    await w.resize(1024, 640);
    const click = (name: string, role: 'button' | 'tab' | 'menuitem' = 'button') =>
      page.getByRole(role, { name }).click();
    async function check(text: string) {
      await expect(page.getByText(text).first()).toBeVisible({ timeout: 90_000 });
      // A dialog that is still fading in has less contrast than it will have.
      await page.waitForFunction(() => !document.querySelector('.dialog, .menu')?.getAnimations().length);
      expect.soft([...(await seriousFindings(page)), ...(await overflowing(page))], text).toEqual([]);
    }

    await check('Start your agents');
    await click('Launch an agent');
    await page.getByLabel('Run without the sandbox').check();
    await check('Only tripwires');
    await page.keyboard.press('Escape');
    await click('Start the demo');
    await check('2 waiting');
    await click('Open fix-cart');
    await click('Shell');
    await expect(screenOf(page, 'fix-cart', 'Shell')).toContainText(/[$#]/);
    await click('Pause all');
    await check('Each agent is held');
    await click('More');
    await click('Details', 'menuitem');
    await check('Disk use');
    await page.keyboard.press('Escape');
    await click('Search commands');
    await check('Waiting for you');
    await page.keyboard.press('Escape');

    await w.go('Controls');
    await check('Network proxy');
    await click('Policy', 'tab');
    await page.getByLabel('Action to try').fill('git stash drop');
    await check('after a checkpoint');
    await click('Canaries', 'tab');
    await check('Claude Code');
    await click('Usage', 'tab');
    await check('No model call yet');
    await w.go('Settings');
    await click('Add sink');
    await check('unsaved changes');
  });
}
