import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/honesty/*.honesty.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
