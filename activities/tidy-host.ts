import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY } from '../domain/duration.js';
import type { HostClients } from './clients.js';
import { isRunning } from './coordinate.js';
import { PATCH_FILE } from './run-folder.js';

const KEEP_FOR = 7 * DAY;

/** Stops the runs that no workflow will come back for, and prunes what old runs left. */
export async function tidyHost({ sandbox, temporal, dataDir, log }: HostClients): Promise<void> {
  for (const run of await sandbox.list()) {
    const { workflow } = run.labels;
    if (!workflow || (await isRunning(temporal, workflow))) continue;
    log.info({ run: run.name }, 'Stopping a run whose workflow has ended');
    await sandbox.stop(run);
  }

  const runs = join(dataDir, 'runs');
  for (const name of await readdir(runs)) {
    const folder = join(runs, name);
    if (Date.now() - (await stat(folder)).mtimeMs < KEEP_FOR) continue;
    // A packet may wait for longer than a transcript is kept, and it still needs its patch.
    const old = (await readdir(folder)).filter((file) => file !== PATCH_FILE && file !== 'outcome.json');
    await Promise.all(old.map((file) => rm(join(folder, file), { recursive: true, force: true })));
  }
}
