import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { arm, armedFile, buildMortal } from './kill-points.ts';
import { startLoad } from './load.ts';
import { checkPromises, checkReplays } from './promises.ts';

const stages = [
  'validated',
  'bound',
  'hardened',
  'authorized',
  'in the reservation',
  'reserved',
  'executed',
  'answered',
];
const ofYes = (kind, ...points) => points.map((point) => ({ point: `${point} ${kind}`, kind }));
/** `kind` is the work that reaches the point. */
const atPoints = [
  ...stages.map((point) => ({ point, kind: 'shell' })),
  { point: 'in the queueing', kind: 'host.run' },
  ...ofYes('file.write', 'spent'),
  ...ofYes('host.run', 'rechecked', 'spent', 'performed', 'recorded'),
  ...ofYes('change.push', 'spent', 'performed'),
  ...ofYes('change.land', 'performed'),
  { point: 'spent change.land', kind: 'change.land', again: 'settling' },
  ...['journalled', 'branch moved'].map((point) => ({ point, kind: 'change.land' })),
  ...['half made', 'half archived', 'half restored'].map((point) => ({ point, kind: 'workspace' })),
];

const seed = Number(process.env.BELAY_SEED ?? 1);
const total = Number(process.env.BELAY_KILLS ?? atPoints.length + 3);
const killsInOneWorld = 50;
/** The seed fixes how many steps of the load end before a random kill, and the delay after the last. */
const moments = fc.sample(fc.noBias(fc.record({ steps: fc.nat(40), ms: fc.nat(400) })), { seed, numRuns: total });
const kills = moments.map((moment, index) => {
  const planned = atPoints[index % (2 * killsInOneWorld)];
  const when = planned ? `at "${planned.point}"` : `after ${moment.steps} steps and ${moment.ms} ms`;
  return { index, when, ...(planned ?? moment) };
});

let mortal;
let load;
beforeAll(async () => {
  mortal = await buildMortal();
});
afterAll(async () => {
  await load?.belay.stop();
  mortal?.remove();
});

/** Repeats the work until the supervisor has gone. Any other failure fails the test. */
async function untilDeath(work) {
  try {
    for (;;) await work();
  } catch (error) {
    if (
      !/ECONNRESET|ECONNREFUSED|EPIPE|socket hang up|stopped before it answered/.test(`${error.code} ${error.message}`)
    )
      throw error;
  }
}

async function killAtPoint({ point, kind }) {
  await load.ready([kind]);
  arm(load.belay, point);
  await untilDeath(load.work[kind]);
  await load.belay.kill();
  expect(existsSync(armedFile(load.belay, point))).toBe(false);
}

async function killAtRandom({ steps, ms }) {
  await load.ready(Object.keys(load.work));
  const due = Promise.withResolvers();
  let done = 0;
  const step = async (work) => {
    await work();
    if (++done >= steps) due.resolve();
    // Paces the quick work, which would otherwise use up the steps before one landing has begun.
    await setTimeout(100);
  };
  const working = Promise.all(Object.values(load.work).map((work) => untilDeath(() => step(work))));
  await Promise.race([due.promise.then(() => setTimeout(ms)), working]);
  const killed = load.belay.kill();
  await Promise.all([working, killed]);
}

for (const kill of kills) {
  test(`kill ${kill.index + 1} of seed ${seed}, ${kill.when}, loses nothing and repeats nothing`, async ({
    onTestFailed,
  }) => {
    if (kill.index % killsInOneWorld === 0 || load.failed) {
      await load?.belay.stop();
      load = await startLoad(mortal.entry);
    }
    onTestFailed(() => {
      console.error(load.belay.log());
      load.failed = true;
    });
    await (kill.point ? killAtPoint(kill) : killAtRandom(kill));
    if (kill.again) {
      arm(load.belay, kill.again);
      await expect(load.belay.start()).rejects.toThrow('belay serve failed');
    }
    await load.belay.start();
    await checkPromises(load);
    await checkReplays(load);
  });
}
