import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';

/** The totals with which vitest and Playwright end. */
const closing =
  /^ +(?:(?:Test Files|Tests|Errors|Start at|Duration) {2}|\d+ (?:passed|failed|flaky|skipped|interrupted|did not run)\b)/;

/**
 * Runs every command, even after one has failed, and keeps the runners' closing lines for the very end.
 * Returns the exit status.
 */
export async function runSteps(steps) {
  const closingLines = [];
  const failed = [];
  for (const [name, [file, ...args]] of steps) {
    console.log(`\n> ${name}`);
    const child = spawn(file, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    const kept = [];
    createInterface({ input: child.stdout }).on('line', (line) =>
      closing.test(stripVTControlCharacters(line)) ? kept.push(line) : console.log(line),
    );
    const [status] = await once(child, 'close').catch(({ message }) => [console.error(message)]);
    if (status !== 0) failed.push(name);
    if (kept.length > 0) closingLines.push(`${name}:`, ...kept);
  }
  console.log(['', ...(failed.length > 0 ? [`Failed: ${failed.join(', ')}`] : []), ...closingLines].join('\n'));
  return failed.length > 0 ? 1 : 0;
}
