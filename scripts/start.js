import { hasDisplay, installAndBuild, installSystemPackages, run } from './prepare-machine.js';

installSystemPackages();
installAndBuild();
run(process.execPath, ['bin/belay.js', ...(hasDisplay ? [] : ['demo'])]);
