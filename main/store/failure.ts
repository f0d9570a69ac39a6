const causes: [RegExp, string][] = [
  [/^SQLITE_(BUSY|LOCKED)/, "Another program has locked Belay's database. Close that program, then try again."],
  [/^SQLITE_FULL/, "The disk that holds Belay's data folder is full. Free some space, then try again."],
  [/^SQLITE_(CORRUPT|NOTADB)/, "Belay's database is damaged. Restore it from a backup, or move it away to start anew."],
  [
    /^SQLITE_(IOERR|READONLY|CANTOPEN)/,
    "Belay can't use its database. Check the data folder's free space and permissions, then try again.",
  ],
];

/** Whether SQLite refused for a reason outside Belay, before or after `explained`. */
export const isStorageFailure = (error: unknown): boolean =>
  error instanceof Error && (explained(error) !== error || isStorageFailure(error.cause));

/** Gives a failure of SQLite a sentence that names the cause and the next step. Other errors pass as they are. */
export function explained(error: unknown): Error {
  const code = String((error as { code?: string }).code);
  const sentence = causes.find(([pattern]) => pattern.test(code))?.[1];
  return sentence ? new Error(sentence, { cause: error }) : (error as Error);
}
