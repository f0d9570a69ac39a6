// Builds into out/. `--main` leaves the window out.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(join(dirname(fileURLToPath(import.meta.url)), '..'));

// Each `NAME.entry.ts` is a program or a worker of its own, and becomes `out/main/NAME.js`.
const entries = ['main', 'workspaces', 'sandboxed']
  .filter(existsSync)
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
  .filter((file) => file.endsWith('.entry.ts'));

const common = { bundle: true, platform: 'node', target: 'node24', packages: 'external', logLevel: 'warning' };
rmSync('out/main', { recursive: true, force: true });
await build({
  ...common,
  entryPoints: entries.map((file) => ({ in: file, out: basename(file, '.entry.ts') })),
  outdir: 'out/main',
  format: 'esm',
  splitting: true,
});

if (!process.argv.includes('--main')) {
  await build({ ...common, entryPoints: ['preload/index.ts'], outfile: 'out/preload/index.cjs', format: 'cjs' });
  const vite = await import('vite');
  await vite.build({ configFile: 'renderer/vite.config.js' });
}
