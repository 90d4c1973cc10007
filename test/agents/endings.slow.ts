import { expect } from 'vitest';
import { onDocker } from '../support/sandboxes.js';
import { answer, shell } from './driver.js';
import { realAgents } from './real-agents.js';

const { test, callsOf, intercept } = await realAgents({
  sandbox: 'docker',
  settings: { DROVER_SANDBOX_MEMORY_MB: '768' },
});

const PUSH = answer('push_changes', { title: 'Half' });
const script = {
  execute: ({ text }) => (text.includes('unpushed work') ? [PUSH] : [shell('echo half > half.txt'), PUSH]),
  review: () => [answer('escalate', { body: 'Is this all?' })],
};
const halfThen = (end: string) => ({
  runtime: 'command',
  command: `[ -e half.txt ] || { echo half > half.txt; ${end}; }`,
});

onDocker('an author that is cut short', () => {
  test.concurrent.for([
    ['time', { ...halfThen('sleep 600'), timeout: '5s' }, /ran out of time.*agents\.execute\.timeout/],
    ['memory', halfThen('tail /dev/zero'), /ran out of memory.*DROVER_SANDBOX_MEMORY_MB/],
    ['money', { budgetUsd: 0.001 }, /spent its budget.*agents\.execute\.budgetUsd/],
    ['the provider', {}, /refused by the model provider \(HTTP 403\)/],
  ])('by %s says so, and retry goes on from its work', async ([cause, execute, message], { project }) => {
    const repo = await project({ script, policy: { agents: { execute } } });
    const when = ({ phase, toolResults }) => cause === 'the provider' && phase === 'execute' && toolResults.length > 0;
    const refusal = intercept(repo, { when, status: 403 });
    const issue = await repo.writer.labelNewIssue();
    await issue.reaches('failed');
    expect(issue.statusComment).toMatch(message);
    expect(issue.statusComment).toContain('Its work is kept');

    refusal.release();
    await repo.writer.comment(issue, '/drover retry');
    expect(await (await issue.pullRequest()).file('half.txt')).toBe('half\n');
    await issue.reaches('needs-human');
  });

  test.concurrent('by `setup` shows its output, and has called no model', async ({ project }) => {
    const repo = await project({ policy: { setup: ['echo No such package; false'] } });
    const issue = await repo.writer.labelNewIssue();
    await issue.reaches('failed');

    expect(issue.statusComment).toMatch(/before any model call, because `setup` failed[^]*\nNo such package/);
    expect(callsOf(repo, 'execute')).toEqual([]);
  });
});
