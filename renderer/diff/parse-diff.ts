import { type FileDiffMetadata, processFile } from '@pierre/diffs';
import type { DiffFile } from '../../protocol/diff.ts';
import { showHidden } from '../../protocol/hidden-characters.ts';

export interface ShownFile extends DiffFile {
  /** Changes whenever anything about this file's change does. */
  key: string;
  diff: FileDiffMetadata;
  /** Every line shown ends in CRLF, which the header then says once. */
  crlf: boolean;
}

/** File text as the checker sees it. A carriage return is spelled out unless the whole file has them. */
export const shownText = (text: string, crlf: boolean, lineEnd = /\r\n/g): string =>
  /[^\t\n -~]/.test(text) ? showHidden(text.replace(lineEnd, crlf ? '\n' : '<CR>\n')) : text;

/** The newline before git's "\ No newline" is the patch's own, and not the file's. */
const crlfInPatch = /\r\n(?!\\)/g;

/** The hunks for each pair of contents. Lines of a file carry a prefix, so none can pass for a header. */
function hunksByPair(patch: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const section of patch.replace(/\n$/, '').split('\ndiff --git ')) {
    const start = section.indexOf('\n@@ ') + 1;
    const ids = /\nindex (\w+)\.\.(\w+)/.exec(section.slice(0, start))?.slice(1);
    if (ids) found.set(ids.map((id) => id.replace(/^0+$/, '')).join('..'), `${section.slice(start)}\n`);
  }
  return found;
}

/** Git writes a file that became a symlink, or the like, as a deletion followed by an addition. */
function joinHalves(deletion = '', addition = ''): string {
  const from = /^@@ (-\S+)/.exec(deletion)?.[1] ?? '-0,0';
  const to = /^@@ \S+ (\+\S+)/.exec(addition)?.[1] ?? '+0,0';
  const lines = [deletion, addition].map((half) => half.slice(half.indexOf('\n') + 1)).join('');
  return lines && `@@ ${from} ${to} @@\n${lines}`;
}

/** Git gives three lines of context where it can, so fewer after the only hunk mean that the file ends there. */
function isWhole({ hunks: [hunk, second] }: FileDiffMetadata): boolean {
  const end = hunk?.hunkContent.at(-1);
  return !second && hunk?.collapsedBefore === 0 && (end?.type === 'change' || (end?.lines ?? 0) < 3);
}

function parseFile(file: DiffFile, hunks: string): ShownFile {
  const crlf = hunks.search(crlfInPatch) >= 0 && !/(?:^|\n)[ +-](?:[^\n]*[^\r\n])?\n(?!\\)/.test(hunks);
  const key = [file.oldBlob, file.newBlob, file.oldMode, file.newMode, file.oldPath, file.path].join(':');
  // The header is ours, so that no file name is ever read back out of the patch.
  const diff = processFile(`diff --git a/file b/file\n${shownText(hunks, crlf, crlfInPatch)}`, {
    cacheKey: key,
    throwOnError: true,
  });
  if (!diff) throw new Error(`The change to ${file.path} could not be read.`);
  diff.name = file.path;
  diff.isPartial = !isWhole(diff);
  diff.type = file.status === 'added' ? 'new' : file.status === 'deleted' ? 'deleted' : 'change';
  return { ...file, key, diff, crlf };
}

/** Pairs each file with its part of the patch. It throws rather than show less than git counted. */
export function* parseDiff(files: DiffFile[], patch: string): Generator<ShownFile> {
  const hunks = hunksByPair(patch);
  for (const file of files) {
    const [from, to] = [file.oldBlob ?? '', file.newBlob ?? ''];
    const retyped = file.oldMode?.slice(0, 2) !== file.newMode?.slice(0, 2);
    const halves = () => (retyped ? joinHalves(hunks.get(`${from}..`), hunks.get(`..${to}`)) : '');
    const shown = parseFile(file, hunks.get(`${from}..${to}`) ?? halves());
    const sum = (side: 'additionLines' | 'deletionLines') => shown.diff.hunks.reduce((n, hunk) => n + hunk[side], 0);
    // Git may align the same change differently with and without context, but never to another balance.
    const [added, removed] = [sum('additionLines'), sum('deletionLines')];
    if (added - removed !== file.added - file.removed || added > 0 !== file.added > 0) {
      throw new Error(`The patch lacks lines that git counted in ${file.path}. Review it with \`belay show\`.`);
    }
    yield { ...shown, added, removed };
  }
}

/** Whether a line of the new file is on screen without expanding any context. */
export const showsLine = (file: ShownFile, line: number): boolean =>
  file.diff.hunks.some((hunk) => line >= hunk.additionStart && line < hunk.additionStart + hunk.additionCount);
