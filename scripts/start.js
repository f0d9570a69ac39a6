import { hasDisplay, installAndBuild, installSystemPackages } from './prepare-machine.js';

installSystemPackages();
installAndBuild();
if (!hasDisplay && process.argv.length === 2) process.argv.push('demo');
// In this process, so that a signal to npm reaches Belay.
await import('../bin/belay.js');
