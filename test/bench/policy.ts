import { caseSets, casesOf, policyWorld } from '../unit/policy/world.ts';
import { count, inTurns, median, timed } from './measure.ts';

/** The commands are evaluated, and never run. */
export async function* policy() {
  const world = await policyWorld();
  const commands = caseSets.flatMap(casesOf).map(({ command }) => command);
  const times = [];
  for (const command of [...commands, ...commands]) times.push(await timed(() => world.shell(command)));
  const value = median(times.slice(commands.length));
  yield { what: `Median of ${commands.length} labelled commands`, value, unit: 'ms', most: 1 };

  const list = (length) => 'cat src/cart.ts | grep -n total > found.txt\n'.repeat(length / 44);
  const sizes = { tenth: 6000, whole: 60_000 };
  const judge = (length) => () => {
    const { verdict, reason } = world.shell(list(length));
    if (verdict !== 'allow') throw new Error(reason);
  };
  const { tenth, whole } = await inTurns(10, { tenth: judge(sizes.tenth), whole: judge(sizes.whole) });
  const baseline = { what: 'a tenth of it', value: tenth };
  yield { what: `A script of ${count(sizes.whole)} characters`, value: whole, unit: 'ms', baseline, most: 12 };
  world.remove();
}
