// Drover's client against Vercel's emulator, which shares no code or author with the local GitHub.
import { generateKeyPairSync } from 'node:crypto';
import { createEmulator } from 'emulate';
import { expect, onTestFinished, test } from 'vitest';
import { createComment, deleteComment, editComment } from '../../activities/github/comments.js';
import { GitHub } from '../../activities/github/github.js';
import { closeAsCompleted, listChanged } from '../../activities/github/issues.js';
import { ROLES } from '../../activities/github/jobs.js';
import { setLabels } from '../../activities/github/labels.js';
import { NO_EXTRAS, permissionsOf } from '../../cli/operations/setup/permissions.js';
import { privateKey } from '../local-github/fixture.js';

/** One App plays every role: asked for a repository's installation, the emulator gives the first of any App's. */
async function startEmulator(key = privateKey) {
  const app = {
    app_id: 1,
    slug: 'drover',
    name: 'drover',
    private_key: privateKey,
    permissions: permissionsOf('orchestrator', NO_EXTRAS),
    installations: [{ installation_id: 101, account: 'octocat', repository_selection: 'all' }],
  };
  const repos = [{ owner: 'octocat', name: 'shop', private: true, auto_init: true }];
  const emulator = await createEmulator({
    service: 'github',
    port: 0,
    seed: { tokens: { owner: { login: 'octocat' } }, github: { users: [{ login: 'octocat' }], repos, apps: [app] } },
  });
  onTestFinished(() => emulator.close());
  const asOwner = async (path: string, body?: object) => {
    const request = { method: body ? 'POST' : 'GET', headers: { authorization: 'Bearer owner' } };
    return (
      await fetch(`${emulator.url}/repos/octocat/shop${path}`, { ...request, body: JSON.stringify(body) })
    ).json();
  };
  const credentials = Object.fromEntries(ROLES.map((role) => [role, { id: '1', privateKey: key }]));
  const github = new GitHub({
    apiUrl: emulator.url,
    writeSpacingMs: 0,
    repos: ['octocat/shop'],
    credentials: { kind: 'apps', apps: credentials },
  });
  await asOwner('/issues', { title: 'An issue', labels: ['agent:ready'] });
  return { github, asOwner, repo: { id: (await asOwner('')).id, name: 'octocat/shop' } };
}

test('an App signs in, and labels, comments on and closes an issue', async () => {
  const { github, asOwner, repo } = await startEmulator();
  expect(await github.repositories()).toEqual([repo]);
  expect(await github.describe(repo)).toMatchObject({ defaultBranch: 'main' });
  const [track, discuss] = [github.as('track', repo), github.as('discuss', repo)];

  await setLabels(track, 1, ['agent:done'], ['agent:ready', 'agent:done']);
  await editComment(track, (await createComment(track, 1, 'Status')).id, 'New status');
  await createComment(discuss, 1, 'Plan');
  await deleteComment(discuss, (await createComment(discuss, 1, 'Twin')).id);
  await closeAsCompleted(track, 1);

  expect(await asOwner('/issues/1/comments')).toMatchObject([
    { body: 'New status', user: { login: 'drover[bot]', id: (await github.account('orchestrator', repo)).id } },
    { body: 'Plan', user: { login: 'drover[bot]' } },
  ]);
  expect((await listChanged(track, 0)).items).toMatchObject([{ number: 1, open: false, labels: ['agent:done'] }]);
});

test('a job’s token holds only what the job needs', async () => {
  const { github, repo } = await startEmulator();
  await expect(closeAsCompleted(github.as('run-ci', repo), 1)).rejects.toMatchObject({ status: 403 });
});

test('a wrong key is named', async () => {
  const other = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const { github } = await startEmulator(other.toString());
  await expect(github.repositories()).rejects.toThrow('Check its id and key');
});
