import { installPackages, onDisplay, prepareForTests, run } from './prepare-machine.js';

prepareForTests();
installPackages('test/bench/peer', '--ignore-scripts');
const [file, ...args] = onDisplay([process.execPath, 'scripts/electron-node.js', 'test/bench/run.ts']);
run(file, [...args, ...process.argv.slice(2)]);
