// The long form of the test that kills the supervisor. BELAY_KILLS sets how often, and BELAY_SEED picks the moments.
import { prepareForTests, run } from './prepare-machine.js';

prepareForTests();
const env = { BELAY_KILLS: '500', ...process.env };
run('npm', ['run', '--silent', 'vitest', '--', 'test/integration/crash/kills.test.ts'], { env });
