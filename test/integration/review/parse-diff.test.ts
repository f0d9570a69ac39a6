import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hiddenIn } from '../../../protocol/hidden-characters.ts';
import { parseDiff, shownText } from '../../../renderer/diff/parse-diff.ts';
import { startBelay, writeFiles } from '../../support/belay.ts';

let belay;
let count = 0;
beforeAll(async () => {
  belay = await startBelay();
});
afterAll(() => belay.stop());

async function diffOf(before, edit) {
  const agent = await belay.launch(belay.repo({ keep: '', ...before }, `repo-${count++}`));
  edit(agent.worktree);
  const range = await belay.call('diff.live', { agent: agent.id });
  return { files: await belay.call('diff.files', range), patch: await belay.call('diff.patch', range) };
}

/** What a checker who trusts the view would believe the new file to be. */
function applied(before, { hunks, additionLines }) {
  const lines = before.match(/[^\n]*\n|[^\n]+/g) ?? [];
  for (const hunk of hunks.toReversed()) {
    const start = hunk.deletionStart - Math.sign(hunk.deletionCount);
    lines.splice(
      start,
      hunk.deletionCount,
      ...additionLines.slice(hunk.additionLineIndex).slice(0, hunk.additionCount),
    );
  }
  return lines.join('');
}

test('whatever a file holds, the lines shown turn the old file into the new, and none is invisible', async () => {
  const line = fc.constantFrom(
    'a',
    'b',
    '',
    ' ',
    'diff --git a/x b/x',
    '@@ -1 +1 @@',
    '-- ',
    '++ b/x',
    '\\ No newline',
    'x\u202ey',
    '\u2028diff --git a',
    'a\rb',
    '\0',
    '\ufeffa',
  );
  const text = fc
    .tuple(fc.array(fc.tuple(line, fc.constantFrom('\n', '\n', '\r\n'))), fc.constantFrom('', 'end', '\r'))
    .map((parts) => parts.flat(2).join(''));
  const pairs = fc
    .sample(fc.tuple(text, text), { seed: 1, numRuns: 300 })
    .filter(([before, after]) => before !== after);
  const side = (which) => Object.fromEntries(pairs.map((pair, index) => [`f b/"${index}`, pair[which]]));
  const { files, patch } = await diffOf(side(0), (worktree) => writeFiles(worktree, side(1)));

  const shown = [...parseDiff(files, patch)];
  expect(shown).toHaveLength(pairs.length);
  for (const { path } of shown.filter(({ binary }) => binary)) expect(side(0)[path] + side(1)[path]).toContain('\0');
  for (const { path, diff, crlf } of shown.filter(({ binary }) => !binary)) {
    expect(applied(shownText(side(0)[path], crlf), diff), path).toBe(shownText(side(1)[path], crlf));
    expect(hiddenIn([...diff.additionLines, ...diff.deletionLines].join(''))).toEqual([]);
  }
});

test('a change of line ending is spelled out, and a file that was CRLF all along is only labelled', async () => {
  const { files, patch } = await diffOf({ unix: 'a\nb\n', windows: 'a\r\nb\r\n' }, (worktree) =>
    writeFiles(worktree, { unix: 'a\r\nb\r\n', windows: 'a\r\nc\r\n' }),
  );
  expect([...parseDiff(files, patch)]).toMatchObject([
    { crlf: false, diff: { additionLines: ['a<CR>\n', 'b<CR>\n'] } },
    { crlf: true, diff: { additionLines: ['a\n', 'c\n'] } },
  ]);
});

test('a file that became a symlink shows what it lost and where it now points', async () => {
  const { files, patch } = await diffOf({ config: 'one\ntwo\n', empty: '' }, (worktree) => {
    for (const name of ['config', 'empty']) {
      rmSync(join(worktree, name));
      symlinkSync('../elsewhere', join(worktree, name));
    }
  });
  expect([...parseDiff(files, patch)].map(({ diff }) => [diff.deletionLines, diff.additionLines])).toEqual([
    [['one\n', 'two\n'], ['../elsewhere']],
    [[], ['../elsewhere']],
  ]);
});

test('a patch that lacks a change is refused rather than shown in part', async () => {
  const { files, patch } = await diffOf({ a: '1\n', b: '2\n' }, (worktree) =>
    writeFiles(worktree, { a: '3\n', b: '4\n' }),
  );
  const cut = patch.slice(0, patch.lastIndexOf('diff --git'));
  expect(() => [...parseDiff(files, cut)]).toThrow('lacks lines that git counted in b');
});
