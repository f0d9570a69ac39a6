import { homedir } from 'node:os';

/** A path as a person types it, where no shell has been. */
export const expandHome = (path: string, home = homedir()): string => path.replace(/^~(?=\/|$)/, () => home);
