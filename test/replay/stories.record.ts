// Between them these stories pass through every workflow and every phase.
import pLimit from 'p-limit';
import type { Repo } from '../support/repo.js';
import { hold, inTurn, requestChanges, scenarios } from '../support/scenarios.js';
import { saveHistory } from './histories.js';

const test = scenarios({ settings: { DROVER_MAX_USD_PER_DAY: '100' } });

async function save(name: string, repo: Repo, workflowId: string) {
  await repo.settled();
  saveHistory(name, (await repo.stack.temporal.histories(workflowId)).at(-1));
}

test('a blocker, a held plan, a flake, two rounds, a merge and its revert', async ({ newRepo }) => {
  const repo = await newRepo({
    policy: { plan: { approval: 'required' }, merge: { auto: true }, ci: { reruns: 1 } },
    agents: { review: inTurn(requestChanges) },
    ci: ({ branch, files, attempt }) => (branch === 'main' ? !files.includes('work/issue-2-1.txt') : attempt > 1),
  });
  const blocker = await repo.writer.openIssue();
  const issue = await repo.writer.labelNewIssue('Add slugify', { body: 'Blocked by #1' });
  await issue.reaches('queued');
  await repo.writer.close(blocker, 'completed');
  await issue.workflow.signal('approve', (await issue.status(({ packet }) => packet)).packet.id);
  await issue.comment(/revert/i);
  await issue.status(({ step, phase }) => step === 'merged' && phase === 'needs-human');
  for (const signal of ['pause', 'resume', 'resume-merge']) await repo.workflow.signal(signal);

  await save('merge-and-revert', repo, issue.workflow.id);
  await save('repository', repo, repo.workflow.id);
  await save('ceiling', repo, 'ceiling');
});

test('a late green, a person’s review and push, and their merge', async ({ newRepo }) => {
  const repo = await newRepo({ policy: { ci: { appearWithin: '2s' }, merge: { watchFor: '1s' } } });
  const issue = await repo.writer.labelNewIssue();
  const pr = await issue.pullRequest();
  await issue.status(({ step }) => step === 'unverified');
  await pr.passCheck();
  await issue.reaches('done');
  await repo.writer.review(pr, 'REQUEST_CHANGES');
  await pr.nextHead();
  await pr.passCheck();
  await pr.approval();
  await repo.writer.pushTo(pr, { 'mine.txt': 'Mine\n' });
  await issue.status(({ step }) => step === 'awaiting-green');
  await pr.passCheck();
  await pr.approval();
  await repo.writer.merge(pr);
  await issue.workflow.ended();
  await save('people', repo, issue.workflow.id);
});

test('a question, a failure, a retry and a cancelled run', async ({ newRepo }) => {
  const execute = hold();
  const plan = inTurn(() => ({ actions: [{ type: 'escalate', body: 'Which one?' }] }));
  const repo = await newRepo({ agents: { plan, execute: inTurn(() => ({ exit: 1 }), execute) } });
  const issue = await repo.writer.labelNewIssue();
  await issue.reaches('needs-human');
  await repo.writer.comment(issue, 'The first.');
  await issue.reaches('failed');
  await issue.workflow.signal('retry');
  await execute.reached;
  await issue.workflow.signal('cancel');
  await issue.reaches('cancelled');
  await save('stops', repo, issue.workflow.id);
});

test('a mention and a supervised review on somebody else’s pull request', async ({ newRepo }) => {
  const repo = await newRepo({ ci: () => true, policy: { supervise: { enabled: true } } });
  const pr = await repo.writer.openPullRequest();
  await pr.workflow.signal('reject', (await pr.status(({ packet }) => packet)).packet.id);
  await repo.writer.comment(pr, '@drover explain');
  await pr.comment('post');
  await save('pull-request', repo, pr.workflow.id);
});

test('a history that begins with carried state', async ({ newRepo, stack }) => {
  const repo = await newRepo({ ci: () => true, policy: { plan: { approval: 'required' } } });
  const issue = await repo.writer.labelNewIssue();
  const { packet } = await issue.status((status) => status.packet);
  const runId = async () => (await stack.temporal.describe(issue.workflow.id)).runId;
  for (const first = await runId(); (await runId()) === first;)
    await pLimit(8).map(Array(40), () => issue.workflow.signal('wake'));
  await issue.workflow.signal('approve', packet.id);
  await issue.reaches('done');
  await save('rolled-over', repo, issue.workflow.id);
});
