import { expect, test } from 'vitest';
import { lines, startSite } from './fixture.js';

async function expectRefusal(sending, status: number, words: string) {
  const reply = await sending;
  expect([reply.status, JSON.stringify(reply.data)]).toEqual([status, expect.stringContaining(words)]);
}

test('issues and labels', async () => {
  const { writer, reader, person, using } = await startSite();
  await writer('POST /issues', { title: 'An issue', labels: ['bug'] });

  await expectRefusal(writer.send('POST /labels', { name: 'BUG' }), 422, 'already_exists');
  await expectRefusal(writer.send('DELETE /issues/1/labels/absent'), 404, 'Label does not exist');
  await expectRefusal(writer.send('POST /issues/1/comments', { body: 'x'.repeat(65_537) }), 422, 'Body is too long');
  await expectRefusal(reader.send('POST /issues/1/labels', ['bug']), 403, 'push access');
  await expectRefusal(writer.send('PATCH ', { name: 'other' }), 403, 'admin rights');
  await expectRefusal(person('stranger').send('GET /issues/1'), 404, 'Not Found');
  await expectRefusal(using('unknown').send('GET /issues/1'), 401, 'Bad credentials');
  await expectRefusal(writer.send('GET /issues/'), 404, 'Not Found');
  await expectRefusal(writer.send('GET /issues', undefined, { 'x-github-api-version': '2020-01-01' }), 400, 'version');
});

test('pull requests and reviews', async () => {
  const { writer, admin, openPull, installApp } = await startSite();
  const { head } = await openPull();
  installApp('bot', { pull_requests: 'write' });
  const open = (branch: string) => writer.send('POST /pulls', { title: 'Again', head: branch, base: 'main' });
  const review = (who, fields) => who.send('POST /pulls/1/reviews', { body: 'Text', ...fields });
  const request = (login: string) => admin.send('POST /pulls/1/requested_reviewers', { reviewers: [login] });
  const at = (line: number) => ({ path: 'notes.txt', line, body: 'Here' });

  await expectRefusal(open('change'), 422, 'A pull request already exists for acme:change.');
  await expectRefusal(open('main'), 422, 'No commits between');
  await expectRefusal(request('bot[bot]'), 422, 'Reviews may only be requested from collaborators');
  await expectRefusal(request('writer'), 422, 'author');
  await expectRefusal(review(writer, { event: 'APPROVE' }), 422, 'Can not approve your own pull request');
  await expectRefusal(review(writer, { event: 'REQUEST_CHANGES' }), 422, 'Can not request changes on your own');
  await expectRefusal(review(admin, { event: 'COMMENT', comments: [at(5), at(6)] }), 422, 'Line could not be resolved');
  expect(await admin('GET /pulls/1/reviews')).toEqual([]);

  expect(await review(admin, {})).toMatchObject({ status: 200, data: { state: 'PENDING' } });
  expect(await writer('GET /pulls/1/reviews')).toEqual([]);
  await expectRefusal(review(admin, {}), 422, 'one pending review');
  await expectRefusal(admin.send('POST /pulls/1/comments', { ...at(2), commit_id: head }), 422, 'one pending review');
});

test('a merge needs the right head, the required checks, and the approval of someone who can push', async () => {
  const { hub, repo, writer, admin, openPull, installApp } = await startSite();
  const { head } = await openPull();
  hub.setRuleset(repo, { requiredChecks: ['unit'], requiredApprovals: 1 });
  const merge = (sha = head) => writer.send('PUT /pulls/1/merge', { sha });
  const approveAs = async (slug: string, contents: string) =>
    (await installApp(slug, { pull_requests: 'write', contents }).mint())('POST /pulls/1/reviews', {
      event: 'APPROVE',
    });

  await expectRefusal(merge('1'.repeat(40)), 409, 'Head branch was modified');
  await expectRefusal(merge(), 405, 'is expected');
  hub.actions.finishJob(hub.actions.startRun(repo, { sha: head, jobs: ['unit'] }), 'unit', { conclusion: 'skipped' });
  await approveAs('looker', 'read');
  await expectRefusal(merge(), 405, '1 approving review is required');
  await approveAs('pusher', 'write');
  const { id } = await admin('POST /pulls/1/reviews', { event: 'REQUEST_CHANGES', body: 'No' });
  await expectRefusal(merge(), 405, 'Changes were requested');
  await admin(`PUT /pulls/1/reviews/${id}/dismissals`, { message: 'Mended' });
  expect((await merge()).status).toBe(200);
});

test('a conflict is unknown at first, cannot be merged, and gets no CI', async () => {
  const { hub, repo, state, writer, openPull } = await startSite({ runCi: async () => ({ passed: true, log: '' }) });
  await openPull();
  await hub.commit(repo, { author: 'admin', files: { 'notes.txt': 'Other\n' } });
  expect((await writer('GET /pulls/1')).mergeable).toBeNull();
  await hub.commit(repo, { author: 'writer', branch: 'change', files: { '.ci/run': '#!/bin/sh\n' } });

  expect(await writer('GET /pulls/1')).toMatchObject({ mergeable: false, mergeable_state: 'dirty' });
  await expectRefusal(writer.send('PUT /pulls/1/merge'), 405, 'not mergeable');
  expect(state.workflowRuns).toEqual([]);
});

test('a diff that is too large, and a rerun of a run that is under way', async () => {
  const { hub, repo, writer } = await startSite();
  const sha = await hub.commit(repo, { author: 'writer', files: { long: lines(20_001) } });
  const accept = 'application/vnd.github.diff';
  await expectRefusal(writer.send('GET /commits/main', undefined, { accept }), 406, 'too_large');
  const { id } = hub.actions.startRun(repo, { sha, jobs: ['unit'] });
  await expectRefusal(writer.send(`POST /actions/runs/${id}/rerun`), 403, 'This workflow is already running');
});

test('an App’s token holds what it was minted with, and no more', async () => {
  const { hub, openPull, installApp } = await startSite();
  await openPull();
  await hub.addRepository({ owner: 'acme', name: 'vault', private: true });
  const app = installApp('bot', { issues: 'write' });
  const [bot, narrow] = [await app.mint(), await app.mint({ permissions: { issues: 'read' } })];
  expect([bot, narrow].map(({ token }) => token.length > 40).sort()).toEqual([false, true]);
  await expect(app.mint({ permissions: { contents: 'read' } })).rejects.toMatchObject({ status: 422 });
  await expectRefusal(narrow.send('POST /issues', { title: 'No' }), 403, 'Resource not accessible by integration');
  await expectRefusal(bot.send('GET //repos/acme/vault'), 404, 'Not Found');

  hub.setPermissions(app.installation, { issues: 'write', pull_requests: 'write' });
  const comment = (who) => who.send('POST /issues/1/comments', { body: 'On a pull request' });
  expect((await comment(bot)).headers.get('x-accepted-github-permissions')).toBe('pull_requests=write');
  expect((await comment(await app.mint())).status).toBe(201);
  await bot('DELETE //installation/token');
  await expectRefusal(bot.send('GET /issues'), 401, 'Bad credentials');
});

test('GraphQL refuses inside a 200: resolving needs contents, and naming a team needs members', async () => {
  const { hub, admin, openPull, installApp } = await startSite();
  const { head, nodeId } = await openPull();
  hub.addTeam('acme', 'robots');
  await admin('POST /pulls/1/requested_reviewers', { team_reviewers: ['robots'] });
  await admin('POST /pulls/1/comments', { body: 'Why?', commit_id: head, path: 'notes.txt', line: 2 });
  const bot = await installApp('bot', { pull_requests: 'write', contents: 'read' }).mint();
  const read = (fields: string) =>
    bot('POST //graphql', { query: `{ node(id: "${nodeId}") { ... on PullRequest { ${fields} } } }` });

  const { id } = (await read('reviewThreads(first: 1) { nodes { id } }')).data.node.reviewThreads.nodes[0];
  const query = `mutation { resolveReviewThread(input: { threadId: "${id}" }) { clientMutationId } }`;
  expect((await bot('POST //graphql', { query })).errors).toMatchObject([{ type: 'FORBIDDEN' }]);
  const teams = await read('reviewRequests(first: 1) { nodes { requestedReviewer { ... on Team { slug } } } }');
  expect(teams.errors).toMatchObject([{ type: 'FORBIDDEN' }]);
  expect((await read('comments(first: 101) { totalCount }')).errors).toMatchObject([{ type: 'EXCESSIVE_PAGINATION' }]);
});
