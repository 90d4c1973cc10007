import { describe, expect } from 'vitest';
import type { Issue } from '../support/issue.js';
import { hold, inTurn, like, requestChanges, scenarios } from '../support/scenarios.js';
import { Crashes } from './crashes.js';
import { QUICK_TO_NOTICE } from './story.js';
import { afterWrite } from './writes.js';

const green = () => true;
const merge = { auto: true };

describe('a restart', () => {
  const test = scenarios({ settings: QUICK_TO_NOTICE });
  const mergePause = async ({ repo }: Issue) => (await repo.workflow.status()).mergePause;

  test('after a review and after a merge repeats neither, and keeps a pause and a packet', async ({
    newRepo,
    stack,
  }) => {
    const crashes = new Crashes(stack.worker, 0);
    const ci = ({ branch, files }) => branch !== 'main' || !files.includes('work/issue-1-1.txt');
    const breaking = await newRepo({ ci, policy: { merge } });
    for (const point of ['POST pulls/2/reviews review (1)', 'PUT pulls/2/merge (1)'])
      afterWrite(breaking, point, crashes.kill);
    const broke = await breaking.writer.labelNewIssue();
    await broke.reaches('needs-human');
    expect(crashes.count).toBe(2);
    expect(breaking.runs).toEqual(['plan', 'execute-1', 'review-1']);
    expect(breaking.pullRequest(2).reviews).toHaveLength(1);

    const execute = hold();
    const careful = await newRepo({ policy: { plan: { approval: 'required' } }, agents: { execute } });
    const held = await careful.writer.labelNewIssue();
    await held.reaches('needs-human');
    const { packet } = await held.status();

    await stack.worker.kill();
    await stack.temporal.restart();
    await stack.worker.start();
    expect(await mergePause(broke)).toEqual(like('#2'));
    await careful.writer.comment(held, `/drover approve ${packet!.id}`);
    await execute.reached;
    expect(careful.runs).toEqual(['plan', 'execute-1']);
  });

  test('by SIGTERM does not wait for ever on a report that no workflow can answer now', async ({ newRepo, stack }) => {
    const plan = hold();
    const repo = await newRepo({ agents: { plan } });
    // A new repository's workflow answers no report until it has read this.
    let stop!: () => void;
    const stopped = new Promise<void>((resolve) => (stop = resolve));
    const match = { repositoryId: repo.id, method: 'GET', path: /issues\/comments$/ };
    stack.hub.intercept({ match, before: () => stopped });
    const issue = await repo.writer.labelNewIssue();
    const pending = async () => (await stack.temporal.describe(issue.workflow.id))?.raw.pendingActivities ?? [];
    await issue.until('the report', async () =>
      (await pending()).some((it) => it.activityType.name === 'report' && it.lastStartedTime),
    );
    await stack.worker.stop();
    stop();
    await stack.worker.start();
    expect(await plan.reached).toMatchObject({ name: 'plan', nth: 1 });
  });

  test('with Temporal’s data wiped resumes from GitHub, with the round, the spend and the live run', async ({
    newRepo,
    stack,
  }) => {
    const second = hold();
    const agents = { execute: inTurn(() => undefined, second), review: inTurn(requestChanges) };
    const repo = await newRepo({ ci: green, policy: { merge }, agents });
    const issue = await repo.writer.labelNewIssue();
    await second.reached;

    await stack.worker.kill();
    await stack.temporal.restart({ wipe: true });
    expect(await issue.workflow.exists()).toBe(false);
    await stack.worker.start();
    expect(await issue.status(({ run }) => run)).toMatchObject({
      attempt: 1,
      round: 2,
      spentUsd: expect.closeTo(0.03),
    });
    second.release();

    await issue.until('the merge to wait', () => issue.statusComment?.includes('/drover resume-merge'));
    expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1', 'execute-2', 'review-2']);
    expect(repo.pullRequests.map(({ isOpen }) => isOpen)).toEqual([true]);
  });
});

describe('a rotation of the model’s key', () => {
  const test = scenarios({ settings: QUICK_TO_NOTICE });

  test('lets a live run go on with the new key', async ({ newRepo, stack }) => {
    const execute = hold();
    const repo = await newRepo({ ci: green, agents: { execute } });
    const issue = await repo.writer.labelNewIssue();
    await execute.reached;

    await stack.worker.stop();
    stack.env.ANTHROPIC_API_KEY = stack.model.apiKey = 'sk-ant-the-new-key';
    await stack.worker.start();
    execute.release();

    await issue.reaches('done');
    expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1']);
  });
});
