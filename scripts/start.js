import { hasDisplay, installAndBuild, installSystemPackages } from './prepare-machine.js';

installSystemPackages();
installAndBuild();
if (!hasDisplay && process.argv.length === 2) process.argv.push('demo');
// In this process, which package.json starts with `exec`, so that a signal to npm reaches Belay.
await import('../bin/belay.js');
