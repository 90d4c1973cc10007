import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('drover/package.json'));

/** The path of a file that ships with Drover, whether this code runs from its source or from `dist/`. */
export function packageFile(...segments: string[]): string {
  return join(root, ...segments);
}
