const longestCycle = 4;

/** How many times in a row `recent` ends in the same action, or the same short cycle of actions. */
export function repeatsAtEnd(recent: string[]): number {
  let most = 0;
  for (let cycle = 1; cycle <= longestCycle; cycle++) {
    let run = Math.min(cycle, recent.length);
    while (run < recent.length && recent.at(-run - 1) === recent.at(-run - 1 + cycle)) run++;
    // A round that has begun counts, but only once a whole one has been repeated.
    most = Math.max(most, run >= 2 * cycle ? Math.ceil(run / cycle) : Math.min(run, 1));
  }
  return most;
}

/** `recent` with one more action, and no longer than it takes to see a run go past `limit`. */
export const withAction = (recent: string[], fingerprint: string, limit: number): string[] =>
  [...recent, fingerprint].slice(-(limit + 1) * longestCycle);
