// The two sandboxes, for tests that hold on both. Docker's show as skipped where no engine answers.
import { describe } from 'vitest';
import { findEngine } from '../../activities/sandbox/open-sandbox.js';
import type { Sandbox } from '../../activities/sandbox/sandbox.js';

export type SandboxKind = Sandbox['kind'];

/** Null where none answers. */
export const engine = await findEngine({ host: process.env.DOCKER_HOST });

export function onDocker(title: string, tests: () => void) {
  describe.skipIf(!engine)(`${title} on docker`, tests);
}

export function onBothSandboxes(title: string, tests: (sandbox: SandboxKind) => void) {
  describe.skipIf(process.platform !== 'linux')(`${title} on bubblewrap`, () => tests('bubblewrap'));
  onDocker(title, () => tests('docker'));
}
