import { join } from 'node:path';

/** Belay's own folder. This module is one level below it in the source and two in the build. */
export const appRoot = join(import.meta.dirname, import.meta.filename.endsWith('.ts') ? '..' : '../..');

/** The built form of `NAME.entry.ts`. Run it with `process.execPath` and `ELECTRON_RUN_AS_NODE=1`. */
export const entryFile = (name: string): string => join(appRoot, 'out/main', `${name}.js`);
