import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/honesty/*.honesty.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
