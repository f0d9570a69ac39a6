import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { tryStored } from '../../store/stored-json.ts';

const Refused = z.object({ count: z.int(), why: z.string() });
type Refused = z.infer<typeof Refused>;

/** How many receipts each sink has refused for good, until a person has seen that. */
export function openRefusals(home: string) {
  const file = join(home, 'sink-refusals.json');
  const stored = existsSync(file) ? tryStored(z.record(z.string(), Refused), readFileSync(file, 'utf8')) : undefined;
  const refusals = new Map(Object.entries(stored ?? {}));
  const save = () => writeFileSync(file, JSON.stringify(Object.fromEntries(refusals)), { mode: 0o600, flush: true });
  return {
    of: (sink: string) => refusals.get(sink) ?? null,
    add(sink: string, { count, why }: Refused): void {
      refusals.set(sink, { why, count: count + (refusals.get(sink)?.count ?? 0) });
      save();
    },
    dismiss(): void {
      if (refusals.size === 0) return;
      refusals.clear();
      save();
    },
  };
}
