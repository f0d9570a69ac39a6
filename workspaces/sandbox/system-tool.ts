import { existsSync } from 'node:fs';
import { join } from 'node:path';

const folders = ['/usr/bin', '/bin', '/usr/local/bin', '/run/current-system/sw/bin'];

/** These run outside the wall, so they never come from a PATH that might hold an agent's folder. */
export function systemTool(name: string): string {
  const found = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!found) throw new Error(`${name} is not installed.`);
  return found;
}
