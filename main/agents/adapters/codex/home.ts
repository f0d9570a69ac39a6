import { existsSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Workspace } from '../../../../workspaces/workspace.ts';
import type { Start } from '../adapter.ts';
import { loginFolder, writeAfresh } from '../state-folder.ts';
import type { CodexUser } from './user.ts';

/** Not under the agent's home: as a mount of its own it cannot be moved aside, nor can the files fixed in it. */
export const codexHome = (workspace: Workspace): string => join(workspace.root, 'codex');

/** Codex rewrites auth.json in place, so one file can serve the user and every agent. */
async function sharedLogin({ dataFolder }: Start, user: CodexUser): Promise<{ file: string; writable: string }> {
  const own = join(user.folder, 'auth.json');
  if (existsSync(own)) return { file: own, writable: own };
  const folder = await loginFolder(dataFolder, 'codex');
  return { file: join(folder, 'auth.json'), writable: folder };
}

/** Makes CODEX_HOME, and says what of it the sandbox must show and how. */
export async function furnishCodexHome(start: Start, user: CodexUser, config: string) {
  const home = codexHome(start.workspace);
  await mkdir(home, { recursive: true, mode: 0o700 });
  // Each of these can add a hook, trust one, or set a variable that runs code before it.
  const fixed = { 'config.toml': config, 'hooks.json': '{"hooks":{}}', '.env': '' };
  for (const [name, text] of Object.entries(fixed)) await writeAfresh(join(home, name), text);
  const readable = Object.keys(fixed).map((name) => join(home, name));
  const writable = [home];

  async function link(name: string, target: string): Promise<void> {
    await rm(join(home, name), { recursive: true, force: true });
    await symlink(target, join(home, name));
  }
  for (const name of ['AGENTS.md', 'prompts'].filter((each) => existsSync(join(user.folder, each)))) {
    await link(name, join(user.folder, name));
    readable.push(join(user.folder, name));
  }
  if (user.signsIn) {
    const login = await sharedLogin(start, user);
    await link('auth.json', login.file);
    writable.push(login.writable);
  }
  return { home, readable, writable };
}
