// For .ci/deploy.sh, which builds the image and supplies the tools.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/console/*.deploy.ts'], testTimeout: 600_000, hookTimeout: 120_000 },
});
