import { defineConfig } from 'vitest/config';
import { test } from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...test,
    include: ['test/faults/*.faults.ts', 'test/faults/*.test.ts', 'test/promises/*.test.ts'],
    // Each file keeps the machine busy by itself.
    maxWorkers: 1,
    reporters: 'verbose',
    testTimeout: 3_600_000,
    // Longer than the five minutes after which Drover reads CI again unasked.
    env: { SCENARIO_WAIT_SECONDS: process.env.SCENARIO_WAIT_SECONDS ?? '600' },
  },
});
