export interface TreeRow<F> {
  /** A folder's ends with a slash. */
  path: string;
  label: string;
  depth: number;
  file?: F;
}

/** Folders before files, at every level. */
export function inTreeOrder<F extends { path: string }>(files: F[]): F[] {
  const sortKey = (path: string) =>
    path.replace(/([^/]*)\/|[^/]+$/g, (name, folder) => (folder ? `0${folder}\0` : `1${name}`));
  return files
    .map((file) => ({ file, key: sortKey(file.path) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ file }) => file);
}

/** The rows on show. A folder that holds only one other folder shares its row. */
export function treeRows<F extends { path: string }>(files: F[], closed: Set<string>): TreeRow<F>[] {
  function rowsUnder(parent: string, inside: F[], depth: number, lead = ''): TreeRow<F>[] {
    const nameOf = (file: F) => file.path.slice(parent.length).replace(/\/.*/s, '/');
    const children = [...Map.groupBy(inside, nameOf)];
    const [only] = children;
    if (children.length === 1 && only?.[0].endsWith('/'))
      return rowsUnder(parent + only[0], inside, depth, lead + only[0]);
    const folder = lead ? [{ path: parent, label: lead.slice(0, -1), depth }] : [];
    if (closed.has(parent)) return folder;
    const below = depth + folder.length;
    return [
      ...folder,
      ...children.flatMap(([name, group]) =>
        name.endsWith('/')
          ? rowsUnder(parent + name, group, below, name)
          : [{ path: parent + name, label: name, depth: below, file: group[0] }],
      ),
    ];
  }
  return rowsUnder('', files, 0);
}
