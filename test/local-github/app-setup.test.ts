import { App } from '@octokit/app';
import { Octokit } from '@octokit/core';
import { expect, test } from 'vitest';
import { startReceiver, startSite } from './fixture.js';

const MANIFEST = {
  name: 'Drover <dev>',
  url: 'https://example.com',
  redirect_url: 'http://127.0.0.1/created',
  setup_url: 'http://127.0.0.1/installed',
  default_permissions: { issues: 'write' },
  default_events: ['issues'],
};

const post = (url: string, fields) =>
  fetch(url, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual' });

/** What a browser would send for the page's form. */
async function fieldsOf(page: Response) {
  const inputs = [...(await page.text()).matchAll(/name="(\w+)" value="([^"]*)"/g)];
  const unescape = (text: string) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  return Object.fromEntries(inputs.map(([, name, value]) => [name, unescape(value)]));
}

test('a manifest becomes an App that can be installed, signs in and gets webhooks', async () => {
  const { hub, writer } = await startSite();
  const { hook, received } = await startReceiver();
  const page = `${hub.apiUrl}/organizations/acme/settings/apps/new`;
  const manifest = JSON.stringify({ ...MANIFEST, hook_attributes: { url: hook.url } });
  const created = await post(page, await fieldsOf(await post(`${page}?state=abc`, { manifest })));
  const back = new URL(created.headers.get('location'));
  expect([back.pathname, back.searchParams.get('state')]).toEqual(['/created', 'abc']);

  const convert = () => post(`${hub.apiUrl}/app-manifests/${back.searchParams.get('code')}/conversions`, {});
  const app = await (await convert()).json();
  expect(app).toMatchObject({ slug: 'drover-dev', owner: { login: 'acme' }, webhook_secret: expect.any(String) });
  expect((await convert()).status).toBe(404);

  const install = `${app.html_url}/installations/new`;
  const installed = await post(install, await fieldsOf(await fetch(install)));
  const client = new App({
    appId: app.id,
    privateKey: app.pem,
    webhooks: { secret: app.webhook_secret },
    Octokit: Octokit.defaults({ baseUrl: hub.apiUrl }),
  });
  const { data } = await client.octokit.request('GET /repos/acme/shop/installation');
  expect(installed.headers.get('location')).toBe(
    `${MANIFEST.setup_url}?installation_id=${data.id}&setup_action=install`,
  );
  await writer('POST /issues', { title: 'Hello' });
  await hub.addRepository({ owner: 'acme', name: 'site', files: { 'README.md': '' } });
  await post(install, { repository: 'acme/site' });
  await hub.idle();
  expect(hub.deliveries.filter(({ appId }) => appId === app.id)).toMatchObject([
    { event: 'installation', payload: { action: 'created', repositories: [{ full_name: 'acme/shop' }] } },
    { event: 'issues' },
    { event: 'installation_repositories', payload: { repositories_added: [{ full_name: 'acme/site' }] } },
  ]);
  expect(await client.webhooks.verify(received[0].body, received[0].headers['x-hub-signature-256'])).toBe(true);
});

test('a bad manifest, a taken name and another owner’s repository are refused', async () => {
  const { hub } = await startSite();
  const page = `${hub.apiUrl}/settings/apps/new`;
  const send = async (changes, fields = {}) =>
    (await post(page, { manifest: JSON.stringify({ ...MANIFEST, ...changes }), ...fields })).text();

  expect(await send({ url: undefined })).toContain('at url');
  expect(await send({ default_events: ['push'] })).toContain('not supported by permissions: push');
  await send({}, { name: 'Mine' });
  expect(await send({}, { name: 'mine' })).toContain('Name is already taken');
  expect((await post(`${hub.apiUrl}/apps/mine/installations/new`, { repository: 'acme/shop' })).status).toBe(404);
});

test('new permissions wait for the installation to accept them', async () => {
  const { hub, installApp } = await startSite();
  const app = installApp('bot', { issues: 'read' });
  hub.requestPermissions(app, { issues: 'write' });

  expect((await app.octokit.request('GET /app')).data.permissions.issues).toBe('write');
  expect((await app.octokit.request('GET /app/installations')).data[0].permissions.issues).toBe('read');
});

test('an App lists its deliveries by cursor, with ids beyond 2^53, and has one sent again', async () => {
  const { hub, installApp, writer } = await startSite();
  const { hook, received } = await startReceiver(500);
  const { octokit } = installApp('bot', { issues: 'read' }, hook);
  await writer('POST /issues', { title: 'Hello', labels: ['bug'] });
  await hub.idle();

  expect((await octokit.request('GET /app/hook/config')).data).toMatchObject({ url: hook.url, secret: '********' });
  const first = await octokit.request('GET /app/hook/deliveries', { per_page: 1, status: 'failure' });
  const second = await octokit.request(`GET ${/<(.+)>/.exec(first.headers.link)[1]}`);
  expect([...first.data, ...second.data]).toMatchObject([
    { action: 'labeled', status_code: 500 },
    { action: 'opened' },
  ]);
  expect(first.data[0].id).toBeTypeOf('bigint');
  await octokit.request(`POST /app/hook/deliveries/${first.data[0].id}/attempts`);
  await hub.idle();
  expect(received[2].headers['x-github-delivery']).toBe(first.data[0].guid);
});
