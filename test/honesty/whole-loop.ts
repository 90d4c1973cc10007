// A real worker takes an issue from its label to a merge, so that the audit sees the requests that it really makes.
import { describe, expect } from 'vitest';
import { IDENTITIES, inTurn, requestChanges, scenarios } from '../support/scenarios.js';

describe.for(IDENTITIES)('with %s', (identity) => {
  // With a token nothing sends webhooks, so the sweep's requests are seen too.
  const test = scenarios({ identity, events: identity === 'apps' ? 'webhooks' : 'polling', repositories: 1 });

  test('a finding, red CI and its rerun, a second round, and a merge', async ({ newRepo }) => {
    const repo = await newRepo({
      policy: { ci: { reruns: 1 }, merge: { auto: true } },
      agents: { review: inTurn(requestChanges) },
      ci: ({ branch, files }) => branch === 'main' || files.includes('work/issue-1-2.txt'),
    });
    const issue = await repo.maintainer.labelNewIssue();
    const pr = await issue.pullRequest();
    await pr.thread();
    await pr.merged();
    await pr.labelled('automerge');

    expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1', 'execute-2', 'review-2']);
    expect(pr.threads[0].resolvedBy).not.toBeNull();
  });
});
