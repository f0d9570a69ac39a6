/** Words as a shell must be given them, each quoted unless it is plain. */
export const shellLine = (words: string[]): string =>
  words.map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
