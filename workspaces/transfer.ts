import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from './files.ts';
import { type Git, trustedGit, userGit } from './git.ts';
import type { Workspace } from './workspace.ts';

/** Below this many objects git itself unpacks what it receives, so that small packs do not pile up. */
const unpackLimit = 100;

/** Copies what a commit or tree needs, leaving out what `from` only borrows. The receiver checks each object. */
export function copyObjects(ws: Workspace, from: Git, to: Git, id: string, known = 'refs/start'): Promise<void> {
  return withScratch(ws, async (dir) => {
    await mkdir(dir);
    const input = `${id}\n^${known}\n`;
    const name = await from(['pack-objects', '--quiet', '--revs', '--local', '--non-empty', join(dir, 'p')], { input });
    if (!name) return;
    const pack = await readFile(join(dir, `p-${name}.pack`));
    const receiver = pack.readUInt32BE(8) < unpackLimit ? ['unpack-objects', '-q'] : ['index-pack', '--stdin'];
    await to([...receiver, '--strict'], { input: pack });
  });
}

export const copyToUser = (ws: Workspace, id: string, known?: string): Promise<void> =>
  copyObjects(ws, trustedGit(ws), userGit(ws.repo), id, known);
