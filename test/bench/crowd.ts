import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { connect } from '../../main/client/connection.ts';
import { electron } from '../support/belay.ts';
import { openWindow } from '../support/window.ts';
import { median, megabytesOf, progress, quantile } from './measure.ts';
import { windowWorld } from './start.ts';

const readingSeconds = 60;

/** A second client, which reads every terminal and counts the numbered lines that never came. */
async function readAll(home, agents) {
  const client = await connect(home);
  const seen = new Map(agents.map(({ id }) => [id, { last: 0, rest: '', unacknowledged: 0 }]));
  const totals = { chars: 0, lost: 0, close: client.close };
  client.on(({ type, agent, data }) => {
    if (type === 'reset') totals.lost++;
    if (type !== 'output') return;
    const own = seen.get(agent);
    const text = own.rest + data;
    own.rest = text.slice(text.lastIndexOf('\n') + 1);
    for (const [, number] of text.matchAll(/^#(\d+) .*\r\n/gm)) {
      if (own.last) totals.lost += Math.abs(number - own.last - 1);
      own.last = Number(number);
    }
    totals.chars += data.length;
    own.unacknowledged += data.length;
    if (own.unacknowledged < 100_000) return;
    client.call('terminal.ack', { agent, chars: own.unacknowledged }).catch(() => {});
    own.unacknowledged = 0;
  });
  for (const { id } of agents) await client.call('terminal.attach', { agent: id });
  return totals;
}

/** How long each action took that was answered between these times. */
const waitsOf = (agents, from, to) =>
  agents
    .flatMap(({ worktree }) => readFileSync(join(worktree, '../../home/waits'), 'utf8').trim().split('\n'))
    .map((line) => line.split(' ').map(Number))
    .flatMap(([at, waited]) => (at >= from && at <= to ? waited : []));

/** Runs in the page: from the key's event to the arrival of the agent's echo. */
function timeEchoes() {
  let pressed = 0;
  window.echoes = [];
  addEventListener('keydown', (event) => (pressed = event.timeStamp), true);
  window.belay.listen(({ data }) => data?.includes('echo:') && window.echoes.push(performance.now() - pressed));
}

async function* atSize(size, minutes) {
  const world = windowWorld();
  const belay = await openWindow(world);
  const { page } = belay;
  try {
    const repo = world.repo();
    const command = ['node', join(import.meta.dirname, 'busy-agent.cjs')];
    const agents = [];
    for (let n = 1; n <= size; n++) agents.push(await belay.launch(repo, { name: `busy-${n}`, command }));
    await page.getByRole('navigation', { name: 'Belay' }).getByText('busy-1', { exact: true }).click();
    await page.getByRole('region', { name: 'Terminal of busy-1', exact: true }).click();
    await page.evaluate(timeEchoes);
    await setTimeout(10_000);

    const receipts = async () => (await belay.call('chain.status', {})).count;
    const [began, before, memory] = [Date.now(), await receipts(), []];
    for (let presses = 1; Date.now() < began + minutes * 60_000; presses++) {
      await page.keyboard.press('k');
      // Asking the page keeps it busy, so that waits until the echo is likely to be there.
      await setTimeout(100);
      await page.waitForFunction((wanted) => window.echoes.length === wanted, presses, { polling: 100 });
      await setTimeout(Math.random() * 400);
      if (Date.now() < began + memory.length * 5000) continue;
      memory.push(megabytesOf(belay.app.process().pid, (line) => line.startsWith(electron)));
      if (memory.length % 12 === 1)
        progress(
          `${size} agents, minute ${Math.ceil(memory.length / 12)} of ${minutes}: ${Math.round(memory.at(-1))} MB`,
        );
    }
    const ended = Date.now();
    const perSecond = 1000 / (ended - began) / size;
    const [echoes, after] = [await page.evaluate(() => window.echoes), await receipts()];

    // Last, since no window shows every terminal at once.
    const totals = await readAll(world.home, agents);
    totals.chars = 0;
    await setTimeout(readingSeconds * 1000);
    totals.close();

    yield { what: `Keypress to echo with ${size} agents, p95`, value: quantile(echoes, 0.95), unit: 'ms', most: 50 };
    yield { what: 'An action, p99', value: quantile(waitsOf(agents, began, ended), 0.99), unit: 'ms', most: 50 };
    yield { what: 'Output of each', value: totals.chars / 1000 / readingSeconds / size, unit: 'KB/s', least: 99 };
    yield { what: 'Actions of each', value: (after - before) * perSecond, unit: 'a second', least: 4.9 };
    yield { what: 'Output lost', value: totals.lost, unit: 'lines', most: 0 };
    if (minutes < 3) return;
    const baseline = { what: 'the second minute', value: median(memory.slice(12, 24)) };
    yield { what: `Memory in minute ${minutes}`, value: median(memory.slice(-12)), unit: 'MB', baseline, most: 1.1 };
  } finally {
    await belay.quit();
    world.remove();
  }
}

export async function* crowd() {
  yield* atSize(3, 0.5);
  yield* atSize(32, Number(process.env.BELAY_BENCH_MINUTES ?? 10));
}
