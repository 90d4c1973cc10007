import pLimit from 'p-limit';
import type { Clients } from '../activities/clients.js';
import { isRunning } from '../activities/coordinate.js';
import { repositoryStart, wakeWorkflow } from '../workflows/messages.js';

/** Gives each repository a workflow. The first pass also has them all sweep, for what happened while Drover was down. */
export function discoverer({ github, temporal }: Clients): () => Promise<void> {
  let first = true;
  return async () => {
    await pLimit(8).map(await github.repositories(), async (repo) => {
      const start = repositoryStart(repo);
      if (first || !(await isRunning(temporal, start.options.workflowId)))
        await wakeWorkflow(temporal, start, {}, true);
    });
    first = false;
  };
}
