import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { endTree } from '../../../workspaces/sandbox/process-tree.ts';
import { makeUser, processesWith, uniqueSleep } from './rig.ts';

/** Three sleepers: a daemon with no environment, one that ignores polite signals, and a plain child. */
const family = (seconds) =>
  `(env -i setsid sleep ${seconds} </dev/null >/dev/null 2>&1 &); (trap '' TERM HUP; sleep ${seconds} &); sleep ${seconds}; :`;
const sleepers = (seconds) => processesWith(seconds).filter((line) => line.startsWith('sleep')).length;

describe.each([true, false])('sandboxed: %s', (sandboxed) => {
  test('exit codes and awkward arguments pass through', async () => {
    const agent = await makeUser().enclose({ sandboxed });
    const words = ['--help', 'a b', '$(id)', 'x=y', 'two\nlines', '\\x41%s', ''];
    expect(await agent.out('', { command: ['printf', '[%s]', ...words] })).toBe(words.map((w) => `[${w}]`).join(''));
    expect((await agent.run('exit 42')).code).toBe(42);
    expect((await (await agent.terminal('exit 7')).exited).exitCode).toBe(7);
    expect(await agent.run('', { command: ['no-such-program'] })).toMatchObject({
      code: 127,
      err: expect.stringContaining('no-such-program'),
    });
  });

  test('a resize and Ctrl-C reach the program, which lives on with its bridges', async () => {
    const agent = await makeUser().enclose({ sandboxed });
    const { term, screen, exited } = await agent.terminal(`trap 'stty size </dev/tty' WINCH; trap 'stop=1' INT
      echo ready; until [ "$stop" ]; do sleep 0.05; done; curl -s http://127.0.0.1:${agent.enclosure.servicePort}; exit 3`);
    await expect.poll(screen).toContain('ready');
    term.resize(101, 31);
    await expect.poll(screen).toContain('31 101');
    term.write('\x03');
    expect((await exited).exitCode).toBe(3);
    expect(screen()).toContain('service');
  });

  test('an interactive shell has job control', async () => {
    const agent = await makeUser().enclose({ sandboxed });
    const { term, screen, exited } = await agent.terminal('', { command: ['bash'] });
    const seconds = uniqueSleep();
    term.write(`sleep ${seconds}\r`);
    await expect.poll(() => sleepers(seconds)).toBe(1);
    term.write('\x03');
    await expect.poll(() => sleepers(seconds)).toBe(0);
    term.write('exit 5\r');
    expect([(await exited).exitCode, screen()]).toEqual([5, expect.not.stringMatching(/job control|process group/)]);
  });

  test('ending a tree ends its daemons, lets the program clean up, and spares its neighbour', async () => {
    const agent = await makeUser().enclose({ sandboxed });
    const [seconds, neighbours] = [uniqueSleep(), uniqueSleep()];
    const { term } = await agent.terminal(`trap 'echo saved >state' TERM; ${family(seconds)}`);
    await agent.start(family(neighbours));
    await expect.poll(() => sleepers(seconds) + sleepers(neighbours)).toBe(6);
    await endTree(term.pid);
    expect([processesWith(seconds), sleepers(neighbours), await agent.out('cat state')]).toEqual([[], 3, 'saved']);
    await agent.enclosure.close();
    expect([...processesWith(neighbours), ...processesWith(agent.socketDir)]).toEqual([]);
  });

  test('nothing outlives a supervisor that is killed', async () => {
    const place = await makeUser().makeWorkspace();
    const [inTerminal, piped] = [uniqueSleep(), uniqueSleep()];
    const plan = JSON.stringify({ ...place, sandboxed, scripts: [family(inTerminal), family(piped)] });
    const supervisor = spawn(process.execPath, [join(import.meta.dirname, 'doomed-supervisor.ts')], {
      env: { ELECTRON_RUN_AS_NODE: '1', PLAN: plan },
      stdio: ['ignore', 'inherit', 'inherit'],
    });
    onTestFinished(() => void supervisor.kill('SIGKILL'));
    await expect.poll(() => sleepers(inTerminal) + sleepers(piped)).toBe(6);
    supervisor.kill('SIGKILL');
    await expect.poll(() => [inTerminal, piped, place.socketDir].flatMap(processesWith)).toEqual([]);
  });

  test("a program holds no descriptor of another agent's terminal", async () => {
    const agent = await makeUser().enclose({ sandboxed });
    await agent.terminal('cat');
    expect(await agent.out('ls /proc/self/fd')).toBe('0\n1\n2\n3');
  });
});

test('an agent can neither see nor signal a process outside', async () => {
  const seconds = uniqueSleep();
  const outsider = spawn('sleep', [seconds]);
  onTestFinished(() => void outsider.kill());
  await once(outsider, 'spawn');
  const agent = await makeUser().enclose();
  expect(await agent.out('cat /proc/[0-9]*/cmdline')).not.toContain(seconds);
  expect((await agent.run(`kill -0 ${outsider.pid}`)).err).toContain('No such process');
});

test("a program with no terminal is outside the supervisor's session and process group", async () => {
  const child = await (await makeUser().enclose()).start('echo; cat');
  await once(child.stdout, 'data');
  const [group, session] = (await readFile(`/proc/${child.pid}/stat`, 'utf8')).split(' ').slice(4, 6).map(Number);
  expect([group, session]).toEqual([child.pid, child.pid]);
});

test('typing into a terminal, the keyrings and vsock are refused, and no capability is held', async () => {
  const agent = await makeUser().enclose();
  const keyctl = process.arch === 'x64' ? 250 : 219;
  const attempts = ['ioctl(STDIN, 0x5412, $c = "x")', `syscall(${keyctl}, 0, -2, 1) >= 0`, 'socket(S, 40, 1, 0)'];
  const { screen, exited } = await agent.terminal(
    `${attempts.map((call) => `perl -e 'print +(${call}) ? "done" : 0 + $!, " "'`).join(';')}; grep CapEff /proc/self/status`,
  );
  await exited;
  expect(screen()).toMatch(/^1 1 1 CapEff:\s+0+\s*$/);
});

test('memory is capped, and so are processes where the kernel counts them', async () => {
  const user = makeUser();
  Object.assign(user.settings.sandbox, { memoryMb: 256, processes: 64 });
  const agent = await user.enclose();
  expect((await agent.run(`perl -e '$x = "x" x (2**20 * shift)' 400`)).err).toMatch(/out of memory/i);
  expect((await agent.run('head -c 100M /dev/zero >/tmp/big')).err).toContain('No space left');
  expect((await agent.run('ulimit -u 65')).code).toBe(1);
  const forks = await agent.out(`perl -e 'for (1..100) { $p = fork // last; $p or sleep(60), exit; $n++ } print $n'`);
  // The kernel exempts root from this limit.
  expect(Number(forks) < 64).toBe(process.getuid() !== 0);
});
