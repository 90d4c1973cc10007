import { expect } from 'vitest';
import { hold, inTurn, like, requestChanges, scenarios, usual } from '../support/scenarios.js';

const test = scenarios().concurrent;
const green = () => true;

test('an approval that drops a finding counts as changes, and the fixed thread is verified later', async ({
  newRepo,
}) => {
  const forgetful = () => ({ actions: [{ type: 'approve', body: 'Fine now.' }] });
  const repo = await newRepo({ ci: green, agents: { review: inTurn(requestChanges, forgetful) } });
  const { pr } = await repo.maintainer.getApproved();

  expect(pr.reviews.map(({ state }) => state)).toEqual(['CHANGES_REQUESTED', 'CHANGES_REQUESTED', 'APPROVED']);
  expect(pr.reviews[1].body).toContain('a blocking finding is open');
  expect(pr.threads).toMatchObject([
    {
      resolvedBy: 'drover-review[bot]',
      comments: [
        { author: 'drover-review[bot]', body: like('Finding 1') },
        { author: 'drover-dev[bot]', body: like('stays open for its reviewer'), reactions: ['eyes'] },
        { author: 'drover-review[bot]', body: like('Still open') },
        { author: 'drover-dev[bot]', reactions: ['+1'] },
        { author: 'drover-review[bot]', marker: 'verified', fields: { head: pr.head } },
      ],
    },
  ]);
});

test('the reviewer sees the issue, plan, diff and claims, and a thread that someone else resolved', async ({
  newRepo,
}) => {
  const lines = Array.from({ length: 60 }, (_, index) => `line ${index + 1}\n`);
  const second = hold();
  const first = (run) => ({
    ...usual.execute(run),
    write: { 'zebra.txt': lines.with(29, 'changed\n').join('') },
    shell: 'echo "private musing"',
  });
  const repo = await newRepo({
    ci: green,
    files: { 'zebra.txt': lines.join('') },
    agents: {
      execute: inTurn(first, second),
      review: inTurn(() => ({
        actions: [{ type: 'request_changes', body: 'No.', findings: [{ path: 'zebra.txt', line: 30, body: 'Why?' }] }],
      })),
    },
  });
  const issue = await repo.maintainer.labelNewIssue('Add slugify', { body: 'Done when it slugs.' });
  const pr = await issue.pullRequest();
  await second.reached;
  await repo.writer.resolve(await pr.thread());
  second.release();
  await issue.reaches('done');

  const { prompt, task } = await repo.run('review-2');
  for (const text of ['Done when it slugs.', '1. Do what', ' line 10\n', ' line 50\n', 'Why?', 'This is fixed.'])
    expect(prompt).toContain(text);
  expect(prompt).toMatch(/^#+ .*claims to check/im);
  expect(prompt).not.toMatch(/private musing|\n line 9\n/);
  expect(task.openFindings).toHaveLength(1);
  expect(pr.threads[0].comments.at(-1)?.marker).toBe('verified');
});

test('each kind of re-request brings one more review, and a stranger’s brings none', async ({ newRepo, stack }) => {
  stack.hub.addTeam('acme', 'bots');
  const repo = await newRepo({ ci: green, policy: { review: { requestAs: ['acme/bots', 'writer'] } } });
  const { issue, pr } = await repo.maintainer.getApproved();
  expect(issue.statusComment).toMatch(/`\/drover review`.*Re-run.*`acme\/bots`/);

  const ways = [
    () => repo.writer.comment(pr, '/drover review'),
    () => repo.writer.clickRerun(pr),
    () => repo.maintainer.requestReview(pr, 'writer'),
    () => repo.maintainer.requestReview(pr, 'acme/bots'),
  ];
  for (const [index, ask] of ways.entries()) {
    await ask();
    await issue.status(({ reviews, phase }) => reviews.length === index + 2 && phase === 'done');
  }
  await repo.stranger.comment(pr, '/drover review');
  await repo.settled();

  expect(repo.runs).toEqual(['plan', 'execute-1', ...Array(5).fill('review-1')]);
  expect(pr.reviewCheck?.state).toBe('success');
});
