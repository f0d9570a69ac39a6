import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inTreeOrder, treeRows } from '../../../renderer/diff/tree-rows.ts';

const filesAt = (...paths) => inTreeOrder(paths.map((path) => ({ path })));
const outline = (rows) => rows.map(({ depth, label }) => `${'  '.repeat(depth)}${label}`);
const files = filesAt('README.md', 'src/b.ts', 'src/ui/deep/a.ts', 'src.txt', 'docs/guide/x.md');

test('folders come first, and a chain of lone folders shares one row', () => {
  expect(outline(treeRows(files, new Set()))).toEqual([
    'docs/guide',
    '  x.md',
    'src',
    '  ui/deep',
    '    a.ts',
    '  b.ts',
    'README.md',
    'src.txt',
  ]);
});

test('a closed folder hides only what is under it', () => {
  expect(outline(treeRows(files, new Set(['src/'])))).toEqual(['docs/guide', '  x.md', 'src', 'README.md', 'src.txt']);
});

test('the tree lists every file once, in the order of the diff, whatever it is called', () => {
  const name = fc.constantFrom('a', 'a b', 'a.b', '0', '1a', 'é', '\n', '__proto__');
  const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => names.join('/'));
  fc.assert(
    fc.property(fc.uniqueArray(path), (paths) => {
      const ordered = filesAt(...paths);
      expect(treeRows(ordered, new Set()).flatMap(({ file }) => file ?? [])).toEqual(ordered);
    }),
    { seed: 1 },
  );
});
