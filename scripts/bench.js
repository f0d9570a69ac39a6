import { onDisplay, prepareForTests, run } from './prepare-machine.js';

prepareForTests();
const [file, ...args] = onDisplay([process.execPath, 'scripts/electron-node.js', 'test/bench/run.ts']);
run(file, [...args, ...process.argv.slice(2)]);
