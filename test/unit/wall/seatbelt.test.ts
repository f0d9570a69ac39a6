import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { seatbelt } from '../../../workspaces/sandbox/seatbelt.ts';

// Only the command line is checked here. Nothing in this suite runs Seatbelt itself.
test('the macOS command line carries the view and the arguments intact', async () => {
  const words = ["it's", '$(id)', 'a b', '!x', 'two\nlines'];
  const view = { readable: ['/data/given'], writable: ['/data/work'], hidden: ['/data'] };
  const command = ['sh', '-c', 'printf "[%s]" "$TMPDIR" "$@"', 'sh', ...words];
  const [file, ...args] = await seatbelt({ command, cwd: '/', view }, '/data/run/a', '/data/work/tmp');
  const line = args.join(' ');
  expect(line).toMatch(/\(deny file-read\*[^;]*?\(subpath "\/data"\)/);
  expect(/\(allow file-write\*.*?with message/s.exec(line)[0].match(/"\/data[^"]*"/g)).toEqual(['"/data/work"']);
  expect(line).not.toContain('(allow network*)');

  const unconfined = args.map((arg) => arg.replace('/usr/bin/sandbox-exec -p', `sh -c 'exec "$@"'`));
  expect(execFileSync(file, unconfined).toString()).toBe(['/data/work/tmp', ...words].map((w) => `[${w}]`).join(''));
});
