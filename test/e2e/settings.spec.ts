import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, screenOf, test } from '../support/window.ts';

test('settings are kept until saved, apply at once, and outlive a restart', async ({ open, world }) => {
  const first = await open();
  const { page, go, call } = first;
  const sink = join(world.dir, 'receipts.jsonl');
  await page.keyboard.press('ControlOrMeta+,');
  await page.getByRole('button', { name: 'Add port' }).click();
  await page.keyboard.type(' postgres ');
  await page.getByLabel('Port', { exact: true }).fill('70000');
  await page.getByLabel('Tokens').fill('50000');
  await page.getByRole('button', { name: 'Add sink' }).click();
  await page.keyboard.type(sink);
  await page.getByRole('button', { name: 'Dark' }).click();
  await page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches);

  await go('Queue');
  await go('Settings');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('alert')).toContainText(/port.*65535/);
  expect((await call('settings.get', {})).budgets.tokens).toBeNull();
  await page.getByLabel('Port', { exact: true }).fill('5432');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Save' })).toBeHidden();
  await expect.poll(() => existsSync(sink) && readFileSync(sink, 'utf8')).toContain('"seq":1');

  await page.getByLabel('Tokens').fill('1');
  await page.getByRole('button', { name: 'Discard' }).click();
  await expect(page.getByLabel('Tokens')).toHaveValue('50000');
  await first.quit();

  const second = await open();
  await second.page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches);
  expect(await second.call('settings.get', {})).toMatchObject({
    budgets: { tokens: 50_000 },
    network: { hostPorts: [{ name: 'postgres', port: 5432 }] },
    evidence: { sinks: [{ type: 'file', path: sink }] },
  });
});

test('a setup command given at launch is shown and remembered, and a failed one starts no agent', async ({
  open,
  world,
}) => {
  const { page, go, agent } = await open();
  const repo = world.repo();
  const dialog = page.getByRole('dialog', { name: 'New agent' });
  await page.getByRole('button', { name: 'Launch an agent' }).click();
  await dialog.getByLabel('Agent', { exact: true }).selectOption('Any command');
  await dialog.getByLabel('Command').fill('touch started; echo "found $(cat made)"; cat');
  await dialog.getByLabel('Repository').fill(repo);
  await dialog.getByLabel('Setup').fill('echo packages | tee made');
  await dialog.getByLabel('Name').fill('ready');
  await page.keyboard.press('Enter');
  await expect(screenOf(page, 'ready')).toContainText('found packages');

  await page.keyboard.press('ControlOrMeta+Shift+n');
  await expect(dialog.getByLabel('Setup')).toHaveValue('echo packages | tee made');
  await dialog.getByLabel('Setup').fill('echo "no $((6 * 7))"; exit 3');
  await dialog.getByLabel('Name').fill('unready');
  await page.keyboard.press('Enter');
  await expect(screenOf(page, 'unready')).toContainText('no 42');
  await expect(page.getByRole('alert')).toContainText(/setup.*3/i);
  expect(existsSync(join((await agent('unready')).worktree, 'started'))).toBe(false);

  await go('Settings');
  await expect(page.getByLabel('Repository path')).toHaveValue(repo);
  await expect(page.getByLabel('Setup command')).toHaveValue(/exit 3$/);
  await expect(page.getByText(/^Workspaces take [1-9][\d.]* [kM]B/)).toBeVisible();
});

test("the editor named in Settings opens the worktree, and the agent's link reaches its server", async ({
  open,
  world,
}) => {
  const { page, go, run } = await open();
  const serve = "require('http').createServer((_, res) => res.end('preview')).listen(process.env.PORT)";
  const { worktree } = await run(world.repo(), 'site', `node -e "${serve}"`);
  const address = await page.getByRole('link', { name: /^localhost/ }).getAttribute('href');
  await expect(async () => expect(await (await fetch(address)).text()).toBe('preview')).toPass();

  const openWith = async (editor: string) => {
    await go('Settings');
    await page.getByLabel('Editor').fill(editor);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('button', { name: 'Save' })).toBeHidden();
    await go('site');
    await page.getByRole('button', { name: 'More' }).click();
    await page.getByRole('menuitem', { name: 'Open in editor' }).click();
  };
  await openWith('absent-editor');
  await expect(page.getByRole('region', { name: 'Messages' })).toContainText('absent-editor');

  const opened = join(world.dir, 'opened');
  writeFileSync(join(world.tools, 'edit-it'), `#!/bin/sh\nprintf %s "$1" > ${opened}\n`, { mode: 0o755 });
  await openWith('edit-it');
  await expect.poll(() => existsSync(opened) && readFileSync(opened, 'utf8')).toBe(worktree);
});
