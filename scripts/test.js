import { hasDisplay, installAndBuild, installPackages, installSystemPackages, run } from './prepare-machine.js';

installSystemPackages({
  'git-lfs': 'git-lfs',
  'ssh-keygen': 'openssh-client',
  ps: 'procps',
  ...(!hasDisplay && { Xvfb: 'xvfb', xauth: 'xauth' }),
});
installAndBuild();
installPackages('test/agent-clis');

run('npm', ['run', '--silent', 'lint']);
run('npm', ['run', '--silent', 'typecheck']);
run('npm', ['run', '--silent', 'vitest']);
const [file, ...args] = [
  ...(hasDisplay ? [] : ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24']),
  'npx',
  'playwright',
  'test',
];
run(file, args);
