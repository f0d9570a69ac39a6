import { lstat, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Workspace } from '../../../workspaces/workspace.ts';

// The agent can write these folders, and may have left a symlink to make Belay write somewhere else.

/** The lasting folder in which a CLI keeps its conversations. */
export async function stateFolder(workspace: Workspace, name: string): Promise<string> {
  const folder = join(workspace.home, name);
  const found = await lstat(folder).catch(() => null);
  if (found && !found.isDirectory()) await rm(folder);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export async function writeAfresh(path: string, text: string): Promise<void> {
  await rm(path, { recursive: true, force: true });
  await writeFile(path, text, { flag: 'wx', mode: 0o600 });
}

/** Where a sign-in that cannot be shared with the user's own CLI is kept, once, for all agents. */
export async function loginFolder(dataFolder: string, adapter: string): Promise<string> {
  const folder = join(dataFolder, 'logins', adapter);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return folder;
}
