import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { root } from './belay.ts';

/**
 * Builds Belay with some of its source replaced, so that a test can break a control or crash at a stage and the
 * product needs no switch for it. `edits` maps a path to `[pattern, replacement]`. Give `entry` to `startBelay`.
 */
export async function buildMutant(edits) {
  const outdir = mkdtempSync(join(root, 'out', 'mutant-'));
  const unused = new Set(Object.keys(edits));
  const mutate = ({ path }) => {
    const file = relative(root, path);
    if (!edits[file]) return undefined;
    const source = readFileSync(path, 'utf8');
    const contents = source.replace(...edits[file]);
    if (contents !== source) unused.delete(file);
    return { contents, loader: 'ts' };
  };
  await build({
    entryPoints: [{ in: join(root, 'main/cli/cli.entry.ts'), out: 'cli' }],
    outdir,
    ...{ bundle: true, splitting: true, platform: 'node', format: 'esm', packages: 'external' },
    plugins: [{ name: 'mutate', setup: (builder) => builder.onLoad({ filter: /\.ts$/ }, mutate) }],
  });
  const remove = () => rmSync(outdir, { recursive: true });
  if (unused.size > 0) {
    remove();
    throw new Error(`The pattern for ${[...unused]} no longer matches.`);
  }
  return { entry: [join(outdir, 'cli.js'), 'serve'], remove };
}
