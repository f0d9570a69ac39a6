import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeFiles } from '../support/belay.ts';
import { playAndLandDemo, runBuiltInAgent } from './installed.ts';
import { createMachine, electronOverride } from './machine.ts';

const machine = createMachine();
const project = join(machine.dir, 'project');
const belay = [join(project, 'node_modules/.bin/belay')];

beforeAll(async () => {
  writeFiles(project, { 'package.json': '{}' });
  await machine.npm(project, 'install', `git+file://${machine.clone()}`);
});
afterAll(machine.remove);

test('installed from a git URL with no compiler, the demo runs to a landed diff', () =>
  playAndLandDemo(belay, electronOverride));

test('the built-in agent runs in its sandbox though the dependencies are hoisted', async () => {
  expect(existsSync(join(project, 'node_modules/zod'))).toBe(true);
  expect(existsSync(join(project, 'node_modules/belay/node_modules/zod'))).toBe(false);
  await runBuiltInAgent(belay, electronOverride);
});
