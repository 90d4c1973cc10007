import { expect } from 'vitest';
import { hold, inTurn, like, requestChanges, scenarios } from '../support/scenarios.js';

const test = scenarios().concurrent;

test('the cap ends in one escalation, and field case 4: a retry starts the rounds again', async ({ newRepo }) => {
  const review = inTurn(requestChanges, requestChanges, requestChanges);
  const repo = await newRepo({ ci: () => true, agents: { review } });
  const issue = await repo.writer.labelNewIssue();
  await issue.reaches('failed');
  expect(issue.marked('escalation')).toMatchObject([{ body: like(/@writer[^]*after 3 rounds[^]*a blocking finding/) }]);
  expect(repo.runs).toHaveLength(7);

  await repo.writer.comment(issue, '/drover retry\r\nI think that it is close.');
  await issue.reaches('done');
  expect(repo.runs.slice(7)).toEqual(['execute-1', 'review-1']);
  expect(await issue.status()).toMatchObject({ attempt: 2, round: 1, spentUsd: expect.closeTo(0.09) });
  expect(repo.pullRequests).toHaveLength(1);
});

test.for([
  ['the signal', (issue) => issue.workflow.signalFromCli('cancel'), (issue) => issue.workflow.signalFromCli('retry')],
  [
    'a comment',
    (issue) => issue.repo.writer.comment(issue, '/drover cancel'),
    (issue) => issue.repo.writer.comment(issue, '/drover retry'),
  ],
  [
    'the label',
    (issue) => issue.repo.writer.unlabel(issue, 'agent:ready'),
    (issue) => issue.repo.writer.label(issue, 'agent:ready'),
  ],
])('cancel and retry work by %s', async ([, cancel, retry], { newRepo }) => {
  const [first, second] = [hold(), hold()];
  const repo = await newRepo({ agents: { execute: inTurn(first, second) } });
  const issue = await repo.maintainer.labelNewIssue();
  await first.reached;
  expect(await repo.hasLiveAgent()).toBe(true);

  await cancel(issue);
  await issue.reaches('cancelled');
  expect(await repo.hasLiveAgent()).toBe(false);
  expect((await issue.status()).runs.at(-1)).toMatchObject({ kind: 'execute', ending: 'stopped' });

  await retry(issue);
  await second.reached;
  expect(repo.runs).toEqual(['plan', 'execute-1', 'execute-1']);
});

test('closing the issue cancels, and ends the workflow', async ({ newRepo }) => {
  const plan = hold();
  const repo = await newRepo({ agents: { plan } });
  const issue = await repo.maintainer.labelNewIssue();
  await plan.reached;
  await repo.maintainer.close(issue);

  expect(await issue.workflow.ended()).toBe('COMPLETED');
  expect(issue.labels).toContain('agent:cancelled');
  expect(await repo.hasLiveAgent()).toBe(false);
});

test('closing the pull request cancels', async ({ repo }) => {
  const issue = await repo.maintainer.labelNewIssue();
  await repo.maintainer.close(await issue.pullRequest());
  await issue.reaches('cancelled');
  expect(issue.statusComment).toContain('closed without being merged');
});

test('a stranger’s label and commands start nothing', async ({ repo, stack }) => {
  const issue = await repo.stranger.openIssue();
  stack.hub.labelAs(repo.handle, issue.number, 'stranger', 'agent:ready');
  await repo.stranger.comment(issue, '/drover retry\n@drover please do it');
  await repo.settled();

  expect(await issue.workflow.exists()).toBe(true);
  expect(repo.runs).toEqual([]);
  expect(issue.comments).toHaveLength(1);
  expect(issue.reactions).toEqual([]);
});

test('every delivery arriving twice changes nothing', async ({ newRepo, stack }) => {
  const repo = await newRepo({ ci: () => true });
  stack.hub.interceptDeliveries(({ repositoryId }) => (repositoryId === repo.id ? 'repeat' : undefined));
  const issue = await repo.maintainer.labelNewIssue();
  await issue.reaches('done');
  await Promise.all(repo.deliveries.map((delivery) => stack.hub.redeliver(delivery)));
  await repo.settled();

  expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1']);
  expect(issue.comments).toHaveLength(2);
  expect(repo.pullRequests.map(({ reviews }) => reviews.length)).toEqual([1]);
});

test('a question uses no round, and a writer’s reply resumes the work', async ({ newRepo }) => {
  const execute = hold();
  const ask = () => ({ actions: [{ type: 'escalate', body: 'Dashes or underscores?' }] });
  const repo = await newRepo({ agents: { plan: inTurn(ask), execute } });
  const issue = await repo.maintainer.labelNewIssue();
  await issue.reaches('needs-human');
  expect(issue.marked('escalation')).toMatchObject([{ body: like(/@maintainer[^]*Dashes or underscores/) }]);
  await repo.stranger.comment(issue, 'Underscores.');
  await repo.writer.comment(issue, 'Dashes.');

  expect(await execute.reached).toMatchObject({ round: 1 });
  const { prompt } = await repo.run('plan', 2);
  expect(prompt).toContain('Dashes.');
  expect(prompt).not.toContain('Underscores.');
});

test('a passing error is retried, and a lasting one settles the issue with its cause', async ({ repo, stack }) => {
  const match = { repositoryId: repo.id, method: 'POST', path: /\/pulls$/ };
  stack.hub.intercept({ match: { ...match, path: /\/comments$/ }, times: 1, respond: { status: 502 } });
  stack.hub.intercept({ match, respond: { status: 422, body: { message: 'Pull requests are switched off' } } });
  const issue = await repo.maintainer.labelNewIssue();
  await issue.reaches('failed');

  expect(issue.marked('plan')).toHaveLength(1);
  expect(issue.statusComment).toContain('Pull requests are switched off');
});

test('a mistake in the policy is named on the issue, before any money is spent', async ({ newRepo }) => {
  const repo = await newRepo({ files: { '.github/drover.yml': 'mode: auto\nrounds:\n  maximum: 2\n' } });
  const issue = await repo.maintainer.labelNewIssue();
  await issue.reaches('failed');

  expect(issue.statusComment).toMatch(/drover\.yml.*3.*maximum/);
  expect(repo.runs).toEqual([]);
});

test('Temporal’s own tools can follow an issue without its payloads', async ({ repo, stack }) => {
  const issue = await repo.maintainer.labelNewIssue();
  await issue.status(({ timeline }) => timeline.some(({ lane }) => lane === 'review'));
  await issue.workflow.signal('approve', { not: 'an id' });
  await issue.workflow.signal('wake', 'nonsense');
  await repo.settled();

  const id = ['--workflow-id', issue.workflow.id];
  const answer = await stack.temporal.cli('workflow', 'query', ...id, '--type', 'status', '--output', 'json');
  expect(JSON.parse(answer).queryResult).toMatchObject([{ phase: 'reviewing', round: 1 }]);
  const described = await issue.workflow.handle.describe();
  expect(described.searchAttributes).toMatchObject({
    Repository: [repo.name],
    Number: [1],
    Phase: ['reviewing'],
    Round: [1],
  });
  expect(await described.staticSummary()).toBe(`Issue ${repo.name}#1`);
  const metadata = await issue.workflow.handle.query<{ currentDetails: string }>('__temporal_workflow_metadata');
  expect(metadata.currentDetails).toContain('In review and CI');

  const events = (await stack.temporal.histories(issue.workflow.id)).flat();
  const steps = events.filter((it) => it.activityTaskScheduledEventAttributes ?? it.timerStartedEventAttributes);
  expect(steps.some((step) => step.timerStartedEventAttributes)).toBe(true);
  expect(steps.filter((step) => !step.userMetadata?.summary)).toEqual([]);
});
