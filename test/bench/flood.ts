import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import headless from '@xterm/headless';
import { spawn } from 'node-pty';
import { startBelay } from '../support/belay.ts';
import { asker, median, quantile, socketOf, timed } from './measure.ts';

const line =
  '\x1b[32m ok \x1b[0m src/checkout/cart.test.ts > adds the price of each item to the total \x1b[2m3ms\x1b[0m\n';
const megabytes = 50;

function intoBareTerminal(file) {
  const screen = new headless.Terminal({ cols: 120, rows: 32, scrollback: 2000 });
  const pty = spawn('cat', [file], { cols: 120, rows: 32, env: { PATH: process.env.PATH } });
  pty.onData((data) => screen.write(data));
  return new Promise((resolve) => pty.onExit(() => screen.write('', resolve)));
}

/** One agent prints as fast as it can, while another asks for an action every 10 ms. */
export async function* flood() {
  const belay = await startBelay();
  try {
    const repo = belay.repo();
    const ask = asker(socketOf(belay.home, await belay.launch(repo)));
    // The terminal answers where its cursor is only once it has parsed all that came before.
    const script = `while read -r round; do cat "$HOME/flood.txt"; printf '\\033[6n'; read -rsd R; : > "$HOME/done-$round"; done`;
    const command = ['bash', '-ec', script];
    const loud = await belay.launch(belay.repo(undefined, 'other'), { command });
    const file = join(loud.worktree, '../../home/flood.txt');
    writeFileSync(file, line.repeat((megabytes * 1e6) / line.length));
    await belay.call('canaries.fire', {});
    for (let warm = 0; warm < 200; warm++) await ask();

    const [bare, through, waits] = [[], [], []];
    for (let round = 1; round <= 3; round++) {
      bare.push(await timed(() => intoBareTerminal(file)));
      through.push(await timed(() => floodOnce(round)));
    }
    async function floodOnce(round) {
      await belay.call('terminal.write', { agent: loud.id, data: `${round}\r` });
      while (!existsSync(join(loud.worktree, `../../home/done-${round}`))) {
        waits.push(await timed(ask));
        await setTimeout(10);
      }
    }
    const rate = (times) => megabytes / (median(times) / 1000);
    const baseline = { what: 'node-pty into a headless xterm', value: rate(bare) };
    yield { what: 'A flooded terminal', value: rate(through), unit: 'MB/s', baseline, least: 0.7 };
    yield { what: "Another agent's action meanwhile, p99", value: quantile(waits, 0.99), unit: 'ms', most: 25 };
  } finally {
    await belay.stop();
  }
}
