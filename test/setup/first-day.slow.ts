// What docs/setup.md tells a new operator to do, from an empty folder to an approved pull request.
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { diagnose } from '../../cli/operations/doctor/doctor.js';
import { readSettings } from '../../cli/settings/settings.js';
import { freePort } from '../support/stack.js';
import { until } from '../support/until.js';
import { createApp, install, openSetup } from './browser.js';
import { MODEL_KEY, startOperator } from './operator.js';

test('setup and init lead to a green doctor, and start to an approved pull request', async () => {
  const operator = await startOperator({ runCi: async () => ({ passed: true, log: 'All passed.' }) });
  onTestFinished(operator.close);
  const { hub, token, folder, root } = operator;
  const files = { 'package.json': '{"scripts": {"test": "node --version"}}', '.ci/run': '#!/bin/sh\n' };
  const repo = await operator.addRepository('shop', files);
  const port = await freePort();

  const setup = operator.launch(['setup', '--org', 'acme', '--webhook-url', `http://127.0.0.1:${port}/webhook`]);
  const { links } = await createApp(await createApp(await createApp(await openSetup(setup)), 'write access'));
  for (const link of links) await install(link);
  expect(await setup.ended).toMatchObject({ exitCode: 0 });
  await appendFile(
    join(folder, '.env'),
    `ANTHROPIC_API_KEY=${MODEL_KEY}\nDROVER_WEBHOOK_PORT=${port}\nDROVER_CONSOLE_PORT=0\n`,
  );
  await hub.idle();
  const early = await diagnose(readSettings(operator.env, folder), [], () => {});
  expect(early.findings.filter(({ level }) => level === 'failure')).toEqual([]);

  const inRoot = (script: string) =>
    execa('sh', ['-ec', script], { cwd: root, env: { PATH: operator.env.PATH }, extendEnv: false });
  await inRoot(`git clone ${repo.cloneUrl.replace('//', `//maintainer:${token}@`)}`);
  expect(await operator.drover(['init', '../shop'])).toMatchObject({ exitCode: 0 });
  const start = operator.launch(['start']);
  await start.says(/Drover is running/);
  await inRoot(`cd shop; echo 'ci: { settleFor: 0s }' >>.github/drover.yml; git add .
    git -c user.name=M -c user.email=m@example.com commit -m Policy; git push`);
  hub.setRuleset(repo, { requiredApprovals: 1, requiredChecks: ['ci', 'review'] });
  await hub.idle();

  const doctor = await operator.drover(['doctor']);
  expect(doctor.stdout).toMatch(/warn +CI +.*every secret.*Ready: 0 failures, 1 warning\./s);
  expect(doctor.exitCode).toBe(0);

  const asMaintainer = async (method: string, path: string, body: object) => {
    const request = { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    return (await fetch(`${hub.apiUrl}/repos/acme/shop${path}`, request)).json();
  };
  await asMaintainer('POST', '/issues', { title: 'Add a note', labels: ['agent:ready'] });
  const { issues, pulls } = hub.state.repository(repo);
  const explain = () => issues[0].comments.map(({ body }) => body).join('\n');
  await until('agent:done', () => issues[0].labels.some(({ name }) => name === 'agent:done'), { explain });

  expect(pulls[0].issue.author.login).toBe('drover-acme-dev[bot]');
  expect(pulls[0].reviews).toMatchObject([{ state: 'APPROVED', author: { login: 'drover-acme-review[bot]' } }]);
  expect(await asMaintainer('PUT', '/pulls/2/merge', {})).toMatchObject({ merged: true });
  expect(hub.requests.filter(({ status }) => status === 403)).toEqual([]);
});
