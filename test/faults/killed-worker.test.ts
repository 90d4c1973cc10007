// The quick part of the fault tests. `npm run test:faults` tries every point.
import { expect } from 'vitest';
import { onBothSandboxes } from '../support/sandboxes.js';
import { hold, scenarios } from '../support/scenarios.js';
import { QUICK_TO_NOTICE } from './story.js';

onBothSandboxes('a run', (sandbox) => {
  const test = scenarios({ sandbox, settings: QUICK_TO_NOTICE });

  test('outlives a SIGKILL of its worker: one run, one pull request', async ({ newRepo, stack }) => {
    const [execute, review] = [hold(), hold()];
    const repo = await newRepo({ agents: { execute, review } });
    const issue = await repo.writer.labelNewIssue();
    await execute.reached;
    await stack.worker.kill();
    expect(await repo.hasLiveAgent()).toBe(true);
    await stack.worker.start();
    execute.release();
    await review.reached;

    expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1']);
    expect((await issue.status()).runs.map(({ ending }) => ending)).toEqual(['completed', 'completed']);
    expect(repo.pullRequests).toHaveLength(1);
  });
});
