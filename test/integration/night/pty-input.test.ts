import { closeSync, fstatSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Terminal } from '../../../main/agents/terminal.ts';

vi.mock('node:fs', { spy: true });

async function running(script) {
  const cwd = mkdtempSync(join(tmpdir(), 'belay-'));
  const terminal = new Terminal();
  const args = ['-c', `stty raw -echo; echo ready; ${script}`];
  const ended = terminal.run({ file: 'sh', args, cwd, env: { PATH: '/usr/bin:/bin' } });
  onTestFinished(async () => {
    await terminal.end();
    terminal.dispose();
    rmSync(cwd, { recursive: true });
  });
  await expect.poll(() => terminal.text()).toContain('ready');
  return { terminal, ended, cwd };
}

test('a paste that waits when its program ends reaches no file that is opened next, and neither do later keys', async () => {
  const { terminal, ended, cwd } = await running('until [ -e stop ]; do sleep 0.02; done');
  terminal.type('x'.repeat(500_000));
  const files = [];
  let isOver = false;
  void ended.then(async () => {
    isOver = await setTimeout(200, true);
  });
  writeFileSync(join(cwd, 'stop'), '');
  while (!isOver) {
    files.push(openSync(join(cwd, `file-${files.length}`), 'w'));
    terminal.type('y');
    terminal.resize(80, 24);
    await setTimeout(5);
  }
  const sizes = files.map((fd) => fstatSync(fd).size);
  for (const fd of files) closeSync(fd);
  expect(new Set(sizes)).toEqual(new Set([0]));
});

test('input for a program that is not reading waits without a spin, and arrives whole and in order', async () => {
  const pieces = Array.from({ length: 300 }, (_, n) => `${n} é\u{1F9D7} `.repeat(n));
  const sent = Buffer.from(pieces.join(''));
  const { terminal, ended, cwd } = await running(`until [ -e go ]; do sleep 0.02; done; head -c ${sent.length} > got`);
  const began = performance.now();
  const before = vi.mocked(writeSync).mock.calls.length;
  for (const piece of pieces) terminal.type(piece);
  await setTimeout(1000);
  const tries = vi.mocked(writeSync).mock.calls.length - before;
  expect(tries).toBeLessThan(pieces.length + (performance.now() - began) / 25);

  writeFileSync(join(cwd, 'go'), '');
  await ended;
  expect(readFileSync(join(cwd, 'got')).equals(sent)).toBe(true);
});
