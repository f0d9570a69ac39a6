import { join, posix } from 'node:path';
import { replaceFile, textOf } from './files.ts';
import { trustedGit, worktreeGit } from './git.ts';
import { commonDirOf } from './repository.ts';
import { withSnapshotIndex } from './snapshot.ts';
import type { Workspace } from './workspace.ts';

export interface TreeEntry {
  id: string;
  path: string;
}

/** The attribute files and submodules of a commit. */
export function specialEntries(listing: string): { attributes: TreeEntry[]; submodules: TreeEntry[] } {
  const find = (pattern: RegExp) => [...listing.matchAll(pattern)].map(([, id = '', path = '']) => ({ id, path }));
  return {
    attributes: find(/(?:^|\0)100\d{3} blob (\w+)\t((?:[^\0]*\/)?\.gitattributes)(?=\0)/g),
    submodules: find(/(?:^|\0)160000 commit (\w+)\t([^\0]+)/g),
  };
}

/**
 * Attributes change how a file is stored, so the agent's own could hide content, as `*.js filter=lfs` would.
 * `info/attributes` outranks every .gitattributes: it clears them all, then repeats those that the user committed.
 * Gives the filters that they name.
 */
export async function pinAttributes(ws: Workspace, files: TreeEntry[], commonDir: string): Promise<Set<string>> {
  const rules: string[] = [];
  for (const { id, path } of files.toSorted((a, b) => a.path.length - b.path.length)) {
    rules.push(...rulesIn(await trustedGit(ws)(['cat-file', 'blob', id]), posix.dirname(path)));
  }
  rules.push(...rulesIn(await textOf(join(commonDir, 'info', 'attributes')), '.'));
  const words = new Set(rules.flatMap((rule) => rule.split(/\s+/).slice(1)));
  const lines = [
    // Otherwise the agent could define any attribute that is set here as a macro.
    ...[...words].filter((word) => /^\w[\w.-]*$/.test(word)).map((word) => `[attr]${word}`),
    '[attr]binary -diff -merge -text',
    '* !filter !ident !working-tree-encoding !text !eol !crlf !merge',
    ...rules,
    '* !diff',
  ];
  await replaceFile(ws, join(ws.trusted, 'info', 'attributes'), `${lines.join('\n')}\n`, false);
  return new Set([...words].flatMap((word) => /^filter=(.+)/.exec(word)?.[1] ?? []));
}

/** Pins the attributes afresh when the agent's base has moved to a tree with other ones. */
export async function followAttributes(ws: Workspace, base: string): Promise<void> {
  const git = trustedGit(ws);
  const record = join(ws.trusted, 'refs', 'attributes');
  const pinned = (await textOf(record)).trim() || 'refs/start';
  if (pinned === base) return;
  if (await git(['diff-tree', '-r', pinned, base, '--', ':(glob)**/.gitattributes'])) {
    await withSnapshotIndex(ws, async (take) => {
      const tree = await take();
      const { attributes } = specialEntries(await git(['ls-tree', '-r', '-z', base]));
      await pinAttributes(ws, attributes, await commonDirOf(ws.repo));
      // This forgets the files' times, so the next snapshot reads each of them under the new rules.
      await worktreeGit(ws)(['read-tree', tree]);
    });
  }
  await replaceFile(ws, record, `${base}\n`);
}

/** The rules of one file, rewritten to apply from the top of the tree. */
function rulesIn(text: string, dir: string): string[] {
  const prefix = dir
    .replace(/[*?[\\]/g, '\\$&')
    .replace(/["\\]/g, '\\$&')
    .replaceAll('\n', '\\n');
  return text.split('\n').flatMap((line) => {
    const [rule, quoted, bare, attributes] = /^(?:"((?:[^"\\]|\\.)*)"|([^#!\s]\S*))\s+(.+)$/.exec(line.trim()) ?? [];
    const pattern = quoted ?? bare?.replace(/["\\]/g, '\\$&');
    if (!rule || !pattern) return [];
    if (dir === '.') return [rule];
    if (pattern.startsWith('[attr]')) return [];
    const below = pattern.slice(0, -1).includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
    return [`"/${prefix}/${below}" ${attributes}`];
  });
}
