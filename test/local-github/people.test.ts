import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { lines, startSite } from './fixture.js';

test('a person opens, edits, labels, discusses and closes an issue, and reads it back', async () => {
  const { writer, reader } = await startSite();
  await reader('POST /issues', { title: 'Typo', labels: ['dropped'] });
  await reader('PATCH /issues/1', { body: 'On page 2.' });
  await writer('POST /issues/1/labels', { labels: ['Bug', 'easy'] });
  expect(await writer('DELETE /issues/1/labels/easy')).toMatchObject([{ name: 'Bug', color: 'ededed' }]);
  const { id } = await writer('POST /issues/1/comments', { body: 'Thanks.' });
  await writer(`PATCH /issues/comments/${id}`, { body: 'Thank you.' });
  const react = async () => (await reader.send(`POST /issues/comments/${id}/reactions`, { content: '+1' })).status;
  expect([await react(), await react()]).toEqual([201, 200]);
  await writer('PATCH /issues/1', { state: 'closed', state_reason: 'not_planned' });

  expect(await reader('GET /issues')).toEqual([]);
  expect(await reader('GET /issues?state=all&labels=bug')).toMatchObject([
    { body: 'On page 2.', state_reason: 'not_planned', labels: [{ name: 'Bug' }] },
  ]);
  expect(await reader('GET /issues/1/comments')).toMatchObject([{ body: 'Thank you.', reactions: { '+1': 1 } }]);
  const events = await reader('GET /issues/1/events');
  expect(events.map(({ event }) => event)).toEqual(['labeled', 'labeled', 'unlabeled', 'closed']);
});

test.each([
  ['merge', 2],
  ['squash', 1],
  ['rebase', 1],
])('a reviewed pull request is merged by %s, and closes its issue', async (merge_method, parents) => {
  const { hub, repo, writer, admin, openPull } = await startSite();
  await writer('POST /issues', { title: 'An issue' });
  const { number, head } = await openPull('change', 'Closes #1');
  await hub.commit(repo, { author: 'admin', files: { other: 'text' } });
  await admin(`POST /pulls/${number}/reviews`, { event: 'APPROVE' });
  const { sha } = await writer(`PUT /pulls/${number}/merge`, { merge_method, sha: head });

  expect(await writer(`GET /pulls/${number}`)).toMatchObject({ merged: true, merge_commit_sha: sha });
  expect(await writer(`GET /pulls/${number}/reviews`)).toMatchObject([{ state: 'APPROVED', commit_id: head }]);
  const commit = await writer('GET /commits/main');
  expect(commit).toMatchObject({ sha, files: [{ filename: 'notes.txt' }], parents: { length: parents } });
  expect(await writer('GET /issues/1')).toMatchObject({ state: 'closed', state_reason: 'completed' });
});

test('a person clones, pushes, and changes the default branch; a reader cannot push', async () => {
  const { repo, folder, admin, reader, hub } = await startSite();
  const urlFor = ({ token }) => repo.cloneUrl.replace('//', `//x-access-token:${token}@`);
  const env = { PATH: process.env.PATH, GIT_TERMINAL_PROMPT: '0' };
  const git = (...args: string[]) => execa('git', args, { cwd: folder, env, extendEnv: false });
  await git('clone', urlFor(admin), 'clone');
  await writeFile(join(folder, 'clone', 'notes.txt'), 'Rewritten\n');
  await git('-C', 'clone', '-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-am', 'Rewrite');
  await expect(git('-C', 'clone', 'push', urlFor(reader), 'HEAD:dev')).rejects.toThrow('denied to reader');
  await git('-C', 'clone', 'push', 'origin', 'HEAD:refs/heads/dev');
  await admin('PATCH ', { default_branch: 'dev' });

  expect(hub.pushes).toMatchObject([{ ref: 'refs/heads/dev', actor: 'admin', forced: false }]);
  expect(atob((await reader('GET /contents/notes.txt')).content)).toBe('Rewritten\n');
  expect((await git('ls-remote', '--symref', urlFor(reader), 'HEAD')).stdout).toContain('ref: refs/heads/dev');
});

test('the combined status is pending with no statuses, and takes the newest of each context', async () => {
  const { writer, state } = await startSite();
  const sha = state.refs.get('refs/heads/main');
  expect(await writer('GET /commits/main/status')).toMatchObject({ state: 'pending', total_count: 0 });
  await writer(`POST /statuses/${sha}`, { state: 'failure', context: 'Lint' });
  await writer(`POST /statuses/${sha}`, { state: 'success', context: 'lint' });
  expect(await writer('GET /commits/main/status')).toMatchObject({ state: 'success', total_count: 1 });
});

test('a thread follows its line, and is outdated once that line changes', async () => {
  const { hub, repo, admin, openPull } = await startSite();
  const { head } = await openPull();
  await admin('POST /pulls/1/comments', { body: 'Why?', commit_id: head, path: 'notes.txt', line: 2 });
  const lineAfter = async (text: string) => {
    await hub.commit(repo, { author: 'writer', branch: 'change', files: { 'notes.txt': text } });
    return (await admin('GET /pulls/1/comments'))[0].line;
  };
  expect(await lineAfter(`top\n${lines(30).replace('line 2\n', 'change\n')}`)).toBe(3);
  expect(await lineAfter(`top\n${lines(30)}`)).toBeNull();
});

test('Actions runs a head’s .ci/run, serves its log from another origin, and reruns it', async () => {
  let runs = 0;
  const { hub, repo, writer } = await startSite({ runCi: async () => ({ passed: ++runs > 1, log: `run ${runs}\n` }) });
  await hub.commit(repo, { author: 'writer', files: { other: 'text' } });
  await hub.commit(repo, { author: 'writer', files: { '.ci/run': '#!/bin/sh\n' } });
  await hub.idle();
  const [check] = (await writer('GET /commits/main/check-runs')).check_runs;
  expect(check).toMatchObject({ name: 'ci', conclusion: 'failure', app: { slug: 'github-actions' } });

  const link = (await writer.send(`GET /actions/jobs/${check.id}/logs`)).headers.get('location');
  expect(await (await fetch(link)).text()).toMatch(/Z run 1\n$/);
  expect((await fetch(link, { headers: { authorization: 'Bearer any' } })).status).toBe(401);
  const { id } = (await writer('GET /actions/runs')).workflow_runs[0];
  await writer(`POST /actions/runs/${id}/rerun-failed-jobs`);
  await hub.idle();
  expect(await writer(`GET /actions/runs/${id}`)).toMatchObject({ run_attempt: 2, conclusion: 'success' });
  expect(await writer(`GET /actions/runs/${id}/jobs`)).toMatchObject({ jobs: [{ run_attempt: 2 }] });
});
