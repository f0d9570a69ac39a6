import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startBelay, until } from '../../support/belay.ts';
import { buildMutant } from '../../support/mutant.ts';

const sync = "await diskAside('syncLog', db.name);";
const failOnce = `const { existsSync, rmSync } = process.getBuiltinModule('node:fs');
const armed = process.env.HOME + '/fail';
if (existsSync(armed)) { rmSync(armed); throw new Error('EIO: i/o error, fdatasync'); }`;

test('an action whose receipt could not be synced is on record as not run, and its key may ask again', async () => {
  const mutant = await buildMutant({ 'main/ledger/shared-commits.ts': [sync, `${failOnce}\n${sync}`] });
  const belay = await startBelay({ entry: mutant.entry });
  onTestFinished(() => belay.stop().finally(mutant.remove));
  const agent = await belay.launch(belay.repo());
  await until(async () => (await belay.call('canaries.list', {})).every(({ state }) => state === 'caught'));

  for (const key of ['first', 'second']) {
    const ask = () => belay.ask(agent, 'shell', { command: `touch ${key}` }, { key });
    writeFileSync(join(belay.userHome, 'fail'), '');
    expect(await ask()).toMatchObject({ verdict: 'deny', rule: 'ledger.unwritable', proceed: false });
    await until(async () => !(await belay.call('status', {})).halted);
    expect([(await ask()).proceed, (await ask()).proceed]).toEqual([true, false]);
  }

  const { turns } = await belay.call('evidence.story', { agent: agent.id });
  const allowed = turns[0].lines.filter(({ receipt }) => receipt.kind === 'shell' && receipt.decision === 'allow');
  const notRun = expect.stringMatching(/^It did not run/);
  expect(allowed.map(({ sequel }) => sequel?.details.note)).toEqual([notRun, undefined, notRun, undefined]);
  expect(await belay.call('chain.verify', {})).toMatchObject({ ok: true });
});
