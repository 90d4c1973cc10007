import { defineConfig } from 'vitest/config';

export const test = {
  testTimeout: 180_000,
  hookTimeout: 180_000,
  // Most tests wait on other processes, so more files than cores can run at once.
  maxWorkers: 3,
};

export default defineConfig({ test: { ...test, include: ['test/**/*.test.ts'] } });
