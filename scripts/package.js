// Builds the unpacked app into dist/. `--installers` also makes this system's AppImage and deb, or its dmg.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { findElectron, releaseOf } from './electron.js';
import { installAndBuild } from './prepare-machine.js';

const { installers } = parseArgs({ options: { installers: { type: 'boolean' } } }).values;
installAndBuild();

// The app gets the Electron that the tests run on.
const electronDist = releaseOf(findElectron());
const electronVersion = readFileSync(join(electronDist, 'version'), 'utf8').trim();
const { build } = await import('electron-builder');
await build({ dir: !installers, publish: 'never', config: { electronDist, electronVersion } });
