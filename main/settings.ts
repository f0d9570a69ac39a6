import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { Settings } from '../protocol/settings.ts';

const sizeLimit = 1024 * 1024;

export type SettingsFile = ReturnType<typeof openSettings>;

/** settings.yaml in the data folder, which the window writes and a person may edit. */
export function openSettings(home: string, onChange: () => void) {
  const path = join(home, 'settings.yaml');
  let version: string | undefined;
  let current = Settings.parse({});
  let problem: string | null = null;

  function read(): Settings {
    if (!existsSync(path)) return Settings.parse({});
    if (statSync(path).size > sizeLimit) throw new Error('it is over 1 MiB');
    const parsed = Settings.safeParse(parse(readFileSync(path, 'utf8')) ?? {});
    if (parsed.success) return parsed.data;
    throw new Error(
      parsed.error.issues.map((issue) => [issue.path.join('.'), issue.message].filter(Boolean).join(': ')).join('; '),
    );
  }

  /** While the file is invalid, the last valid settings stay in force, and `problem` says why. */
  function get(): Settings {
    const stat = statSync(path, { throwIfNoEntry: false });
    const now = stat && `${stat.ino} ${stat.ctimeMs} ${stat.size}`;
    if (now === version) return current;
    version = now;
    try {
      current = read();
      problem = null;
    } catch (error) {
      problem = `${path} is not valid: ${(error as Error).message}`;
    }
    onChange();
    return current;
  }

  get();
  if (problem) throw new Error(problem);

  return {
    get,
    setupOf: (repo: string) =>
      get()
        .repositories.find(({ path }) => resolve(path) === repo)
        ?.setup.trim() ?? '',
    problem: () => get() && problem,
    set(settings: Settings): void {
      if (get() && problem) throw new Error(`${problem}\nMend the file first, so that nothing in it is lost.`);
      writeFileSync(`${path}.new`, stringify(settings), { mode: 0o600, flush: true });
      renameSync(`${path}.new`, path);
      get();
    },
  };
}
