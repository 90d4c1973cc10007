import { expect } from 'vitest';
import { hold, like, scenarios } from '../support/scenarios.js';

const test = scenarios().concurrent;

async function packetOn(subject, other?: string) {
  const { packet } = await subject.status((status) => status.packet && status.packet.id !== other);
  await subject.until('the packet’s id', () => subject.statusComment?.includes(packet.id));
  return packet.id;
}

test('nothing is published until a writer approves, by comment or by signal', async ({ newRepo }) => {
  const repo = await newRepo({ ci: () => true });
  const issue = await repo.writer.labelNewIssue('Add slugify', { labels: ['agent:auto', 'agent:prepare'] });
  const change = await packetOn(issue);
  await issue.reaches('needs-human');
  await repo.stranger.comment(issue, `/drover approve ${change}`);
  await repo.settled();

  expect(issue.comments.map(({ marker }) => marker)).toEqual(['status', null]);
  expect(issue.statusComment).toContain(`drover packet ${repo.name}#1`);
  expect(issue.statusComment).not.toMatch(/Do what|work\/issue/);
  expect(repo.headOf(issue.branch)).toBeUndefined();
  expect(await issue.workflow.handle.query('packet')).toMatchObject({
    summary: 'Approving it would push 1 changed line, and post 3 texts.',
    texts: [{ what: 'Plan' }, { text: 'Add slugify' }, { text: like('Closes #1') }],
  });

  await repo.writer.comment(issue, `/drover approve ${change}`);
  const pr = await issue.pullRequest();
  const review = await packetOn(issue, change);
  expect(issue.marked('plan')).toHaveLength(1);
  expect(pr.reviews).toEqual([]);

  await issue.workflow.signalFromCli('approve', review);
  await pr.approval();
  expect(repo.runs).toEqual(['plan', 'execute-1', 'review-1']);
});

test('a rejection’s reason feeds the next run, and an edit makes a packet stale', async ({ newRepo }) => {
  const repo = await newRepo({ policy: { mode: 'prepare' } });
  const issue = await repo.writer.openIssue('Explain', { body: 'It is unclear.' });
  await repo.writer.comment(issue, '@drover explain');
  const first = await packetOn(issue);
  await repo.writer.comment(issue, `/drover reject ${first} Say it in fewer words.`);
  const second = await packetOn(issue, first);
  expect((await repo.run('respond', 2)).prompt).toContain('Say it in fewer words.');

  await repo.writer.edit(issue, { body: 'It is very unclear.' });
  await issue.workflow.signal('approve', second);
  await issue.status(({ why }) => why?.includes('is stale'));
  await repo.settled();
  expect(issue.marked('post')).toEqual([]);
});

test('a push makes a packet stale', async ({ newRepo }) => {
  const repo = await newRepo({ agents: { respond: () => ({ write: { 'fix.txt': 'Fixed\n' } }) } });
  const pr = await repo.writer.openPullRequest();
  await repo.writer.label(pr, 'agent:prepare');
  await repo.writer.comment(pr, '@drover fix it');
  const packet = await packetOn(pr);
  await repo.writer.pushTo(pr, { 'more.txt': 'More\n' });
  await repo.writer.comment(pr, `/drover approve ${packet}`);
  await pr.status(({ why }) => why?.includes('is stale'));
  await repo.settled();

  expect(repo.headOf(pr.branch)).toBe(pr.head);
});

test('`plan.approval: required` posts the plan, and waits', async ({ newRepo }) => {
  const repo = await newRepo({ policy: { plan: { approval: 'required' } }, agents: { execute: hold() } });
  const issue = await repo.writer.labelNewIssue();
  const first = await packetOn(issue);
  expect(issue.marked('plan')).toHaveLength(1);
  await issue.workflow.signal('reject', first, 'Smaller steps.');
  const second = await packetOn(issue, first);
  expect(repo.runs).toEqual(['plan', 'plan']);

  await repo.writer.comment(issue, `/drover approve \`${second}\``);
  await repo.run('execute-1');
  expect(issue.marked('plan')).toHaveLength(1);
});
