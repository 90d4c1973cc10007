import { expect } from 'vitest';
import { scenarios } from '../support/scenarios.js';

const test = scenarios();

test.concurrent('red CI starts a second round on the same pull request', async ({ repo }) => {
  const issue = await repo.maintainer.labelNewIssue('Add slugify');
  const pr = await issue.pullRequest();
  await pr.failCheck('unit');
  await pr.nextHead();
  await pr.passCheck('unit');

  expect(await pr.approval()).toMatchObject({ commit_id: pr.head });
  await issue.reaches('done');
  expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1', 'execute-2', 'review-2']);
});
