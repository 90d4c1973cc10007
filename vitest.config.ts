import { defineConfig } from 'vitest/config';

export const test = {
  testTimeout: 300_000,
  hookTimeout: 180_000,
  // Most tests wait on other processes, so more files than cores can run at once.
  maxWorkers: 3,
  maxConcurrency: 3,
  // Files share their imports, and the usual stack.
  isolate: false,
};

export default defineConfig({ test: { ...test, include: ['test/**/*.test.ts'] } });
