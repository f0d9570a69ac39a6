import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

function asRoot(...command) {
  const [file, ...args] = process.getuid() === 0 ? command : ['sudo', '-n', ...command];
  const { status, stderr, error } = spawnSync(file, args, { encoding: 'utf8' });
  return status === 0 ? null : (error?.message ?? stderr.trim());
}

/** Makes `folder` a real file system of 32 MB. `refusal` says why it could not. */
export function mountSmallDisk(folder) {
  mkdirSync(folder);
  const filler = join(folder, 'filler');
  return {
    refusal: asRoot('mount', '-t', 'tmpfs', '-o', `size=32m,mode=700,uid=${process.getuid()}`, 'tmpfs', folder),
    fill() {
      try {
        appendFileSync(filler, Buffer.alloc(32 * 2 ** 20));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(filler),
    unmount: () => asRoot('umount', '--lazy', folder),
  };
}
