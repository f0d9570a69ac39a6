// The real Electron window on a throwaway data folder. Run under a display, after `npm run build`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { _electron, test as base, type ElectronApplication, expect, type Page } from '@playwright/test';
import type { Call } from '../../protocol/control.ts';
import { findElectron } from '../../scripts/electron.js';

export { expect };
export const appRoot = join(import.meta.dirname, '../..');
export const electronArgs = [appRoot, '--disable-gpu', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])];

/** A user's folders and environment, sharing nothing with the machine's but its display. */
function makeDesk() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-')));
  const env = {
    HOME: join(root, 'home'),
    BELAY_HOME: join(root, 'data'),
    PATH: [join(appRoot, 'test/agent-clis/node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    DISPLAY: process.env.DISPLAY ?? '',
    XAUTHORITY: process.env.XAUTHORITY ?? '',
  };
  mkdirSync(env.HOME);
  writeFileSync(join(env.HOME, '.gitconfig'), '[user]\nname = Checker\nemail = checker@example.com\n');
  writeFileSync(join(env.HOME, '.bash_profile'), `export PATH='${env.PATH}'\n`);
  const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trimEnd();

  function repository(files: Record<string, string> = { 'README.md': '# Shop\n' }, name = 'shop') {
    const path = join(root, name);
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      writeFileSync(join(path, file), text);
    }
    git(path, 'init', '-q', '-b', 'main');
    git(path, 'add', '.');
    git(path, 'commit', '-q', '-m', 'Begin');
    return path;
  }
  return { root, home: env.BELAY_HOME, env, git, repository };
}

/** The checker's API, through the page's own bridge. */
export const callFrom =
  (page: Page): Call =>
  async (method, input) => {
    const answer = await page.evaluate(([name, value]) => window.belay.control(name, value), [method, input]);
    if (!answer.ok) throw new Error(answer.error);
    return answer.value;
  };

async function quit(app: ElectronApplication) {
  // Says yes to "Quit and interrupt?". It fails only where the test has ended the app itself.
  await app
    .evaluate(({ dialog }) => Object.assign(dialog, { showMessageBox: async () => ({ response: 1 }) }) && 0)
    .catch(() => {});
  await app.close();
}

export async function openWindow(desk: Desk, { env = {}, args = [] }: Options = {}) {
  const app = await _electron.launch({
    executablePath: findElectron(),
    args: [...electronArgs, ...args],
    env: { ...desk.env, ...env },
    // Playwright would otherwise force the light theme.
    colorScheme: null,
  });
  const page = await app.firstWindow();
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.getByRole('button', { name: 'Pause all' }).waitFor();
  const call = callFrom(page);

  return {
    app,
    page,
    call,
    errors,
    quit: () => quit(app),
    go: (view: string) =>
      page
        .getByRole('navigation', { name: 'Belay' })
        .getByRole('button', { name: new RegExp(`^${view}\\b`) })
        .click(),
    /** Launches a shell script as an agent. */
    run: (repo: string, name: string, script: string) =>
      call('agents.launch', { repo, name, agent: 'command', command: ['bash', '-c', script] }),
    async resize(width: number, height = 720) {
      await app.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(size[0], size[1]),
        [width, height],
      );
      await page.waitForFunction((wanted) => innerWidth === wanted, width);
    },
    async theme(theme: 'light' | 'dark') {
      await call('settings.set', { ...(await call('settings.get', {})), theme });
      await page.waitForFunction((wanted) => matchMedia(`(prefers-color-scheme: ${wanted})`).matches, theme);
    },
  };
}

/** The text on the screen of an agent's terminal, or of the shell beside it. */
export const screenOf = (page: Page, name: string, kind: 'Terminal' | 'Shell' = 'Terminal') =>
  page.getByRole('region', { name: `${kind} of ${name}`, exact: true }).locator('.xterm-rows');

/** A line of shell with which an agent asks for a verdict. */
export const asks = (key: string, kind: string, args: object) =>
  `curl -s --unix-socket "$BELAY_SOCKET" http://localhost/v1/actions -H 'content-type: application/json' -d '${JSON.stringify({ key, kind, args })}'`;

/** Axe's serious and critical findings on what is shown now. */
export async function seriousFindings(page: Page): Promise<string[]> {
  // Electron cannot open the blank page that axe's other mode needs.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.any[0]?.message ?? ''}`));
}

type Options = { env?: Record<string, string>; args?: string[] };
export type Desk = ReturnType<typeof makeDesk>;
export type Window = Awaited<ReturnType<typeof openWindow>>;

/** `open` may be called again after `quit`, on the same data folder. An error thrown in the page fails the test. */
export const test = base.extend<{ desk: Desk; open(options?: Options): Promise<Window> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  desk: async ({}, use) => {
    const desk = makeDesk();
    await use(desk);
    rmSync(desk.root, { recursive: true, force: true, maxRetries: 5 });
  },
  open: async ({ desk }, use, info) => {
    const opened: Window[] = [];
    await use(async (options) => {
      opened.push(await openWindow(desk, options));
      return opened.at(-1);
    });
    if (info.status !== 'passed')
      await opened
        .at(-1)
        ?.page.screenshot({ path: info.outputPath('window.png') })
        .catch(() => {});
    for (const window of opened) await window.quit();
    expect(opened.flatMap((window) => window.errors)).toEqual([]);
  },
});
