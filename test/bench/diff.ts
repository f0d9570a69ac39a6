import { largeDiff } from './large-diff.ts';
import { count } from './measure.ts';

export async function* diff() {
  for (const files of [200, 2000]) {
    const { firstFileMs, worstFrameMs } = await largeDiff(files);
    yield { what: `First file readable, ${count(files)} files`, value: firstFileMs, unit: 'ms', most: 1000 };
    yield { what: 'Longest frame while scrolling', value: worstFrameMs, unit: 'ms', most: 100 };
  }
}
