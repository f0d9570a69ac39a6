import { defineConfig } from 'vitest/config';
import core from '../../vitest.config.js';

export default defineConfig({
  test: { ...core.test, include: ['test/install/*.test.ts'], testTimeout: 900_000, hookTimeout: 900_000 },
});
