// Real agent CLIs in the real window. Only their model is scripted.
import type { Page } from '@playwright/test';
import { startModelServer } from './model-server.ts';
import { test as base, expect } from './window.ts';

/** Pass `model.env` to `open`. */
export const test = base.extend<{ model: Awaited<ReturnType<typeof startModelServer>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  model: async ({}, use) => {
    const model = await startModelServer();
    await use(model);
    await model.close();
  },
});

/** Fills in the New agent dialog as a person would. */
export async function launchFromDialog(page: Page, { repo, name, task, agent = 'Claude Code', file = '' }) {
  await page.getByRole('button', { name: 'New agent' }).click();
  const dialog = page.getByRole('dialog', { name: 'New agent' });
  await dialog.getByLabel('Agent', { exact: true }).selectOption({ label: agent });
  if (file) await dialog.getByLabel('Agent file').fill(file);
  await dialog.getByLabel('Task').fill(task);
  await dialog.getByLabel('Repository').fill(repo);
  await dialog.getByLabel('Name').fill(name);
  await dialog.getByRole('button', { name: 'Launch', exact: true }).click();
  await expect(page.getByRole('heading', { name, level: 1 })).toBeVisible();
}
