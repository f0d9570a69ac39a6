import { existsSync } from 'node:fs';
import { glob, mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Workspace } from '../workspace.ts';
import { homeToolchains } from './known-places.ts';

/**
 * Furnishes the agent's home with links to the user's toolchains and with `files`. It happens once, before anything
 * has run there: later, the agent could have left links that lead these writes outside.
 */
export async function furnishHome(ws: Workspace, userHome: string, files: Record<string, string>): Promise<void> {
  const done = join(ws.given, 'home-furnished');
  if (existsSync(done)) return;
  const place = async (name: string, make: (path: string) => Promise<unknown>) => {
    const path = join(ws.home, name);
    await mkdir(dirname(path), { recursive: true });
    if (!existsSync(path)) await make(path);
  };
  const toolchains = homeToolchains.filter((name) => existsSync(join(userHome, name)));
  // What the user installed with `pip install --user` stays importable, and the agent can still install its own.
  const sites = await Array.fromAsync(glob('.local/lib/python*/site-packages', { cwd: userHome }));
  const siteFiles = sites.map((site) => [join(site, 'user.pth'), `${join(userHome, site)}\n`] as const);
  await Promise.all([
    place('tmp', mkdir),
    ...toolchains.map((name) => place(name, (path) => symlink(join(userHome, name), path))),
    ...[...Object.entries(files), ...siteFiles].map(([name, text]) =>
      place(name, (path) => writeFile(path, text, { flag: 'wx' })),
    ),
  ]);
  await writeFile(done, '');
}
