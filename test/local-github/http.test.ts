import { verify } from '@octokit/webhooks-methods';
import { expect, test, vi } from 'vitest';
import { startReceiver, startSite } from './fixture.js';

function gate() {
  let open;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

test('a list has 30 to a page, 100 at most, and links by repository id', async () => {
  const { hub, repo, writer } = await startSite();
  await writer('POST /issues', { title: 'Many', labels: Array.from({ length: 101 }, (_, index) => `label-${index}`) });
  expect(await writer('GET /labels')).toHaveLength(30);

  const { data, headers } = await writer.send('GET /labels?per_page=500');
  const next = /<([^>]+)>; rel="next"/.exec(headers.get('link'))[1].replace(hub.apiUrl, '');
  expect([data.length, next]).toEqual([100, `/repositories/${repo.id}/labels?per_page=500&page=2`]);
  expect(await writer(`GET /${next}`)).toMatchObject([{ name: 'label-100' }]);
  expect((await writer.send('GET /issues')).headers.has('link')).toBe(false);
});

test('a 304 costs no quota, a tag is void with another token, and a spent quota gives 403', async () => {
  const { writer, person } = await startSite({ requestsPerHour: 2 });
  const condition = { 'if-none-match': (await writer.send('GET /issues')).headers.get('etag') };
  const again = async (who) => {
    const { status, headers } = await who.send('GET /issues', undefined, condition);
    return [status, headers.get('x-ratelimit-remaining')];
  };
  expect(await again(writer)).toEqual([304, '1']);
  expect(await again(person('writer'))).toEqual([200, '0']);
  expect(await again(writer)).toEqual([403, '0']);
});

test('an old name answers 301 to a read and 307 to a write', async () => {
  const { hub, repo, admin } = await startSite();
  await admin('PATCH ', { name: 'store' });
  const [read, write] = [await admin.send('GET /issues'), await admin.send('POST /issues', { title: 'Hello' })];
  expect([read.status, write.status]).toEqual([301, 307]);
  expect(write.headers.get('location')).toBe(`${hub.apiUrl}/repositories/${repo.id}/issues`);
});

test('a fault answers in place of a write, loses its reply, or serves an old read', async () => {
  const { hub, writer } = await startSite();
  await writer('GET /issues');
  hub.intercept({ match: { write: true }, times: 1, respond: { status: 503 } });
  expect((await writer.send('POST /issues', { title: 'Refused' })).status).toBe(503);
  hub.intercept({ match: { write: true }, times: 1, loseReply: true });
  await expect(writer('POST /issues', { title: 'Applied' })).rejects.toThrow('fetch failed');
  const mend = hub.intercept({ stale: true });
  expect(await writer('GET /issues')).toEqual([]);
  mend();

  expect(await writer('GET /issues')).toMatchObject([{ title: 'Applied' }]);
  expect(hub.requests.map(({ fault }) => fault)).toEqual([undefined, 'answered', 'reply-lost', 'stale', undefined]);
});

test('a held write lands after its client has given up', async () => {
  const { hub, writer, state } = await startSite();
  const [client, hold] = [new AbortController(), gate()];
  hub.intercept({ before: () => (client.abort(), hold.opened) });
  const request = { method: 'POST', headers: { authorization: `token ${writer.token}` }, body: '{"title":"Late"}' };
  await expect(fetch(`${hub.apiUrl}/repos/acme/shop/issues`, { ...request, signal: client.signal })).rejects.toThrow();

  expect(state.issues).toEqual([]);
  hold.open();
  await vi.waitFor(() => expect(state.issues).toMatchObject([{ title: 'Late' }]));
});

test('each hook that may hear of an event gets it signed, under one GUID', async () => {
  const { hub, repo, writer, installApp } = await startSite();
  const { hook, received } = await startReceiver();
  const { installation } = installApp('listener', { issues: 'read' }, hook);
  installApp('deaf', { contents: 'read' }, hook);
  hub.addWebhook(repo, hook);
  await writer('POST /issues', { title: 'Héllo' });
  await hub.idle();

  expect(received.map(({ payload }) => payload.installation?.id).sort()).toEqual([installation.id, undefined]);
  expect(new Set(received.map(({ headers }) => headers['x-github-delivery'])).size).toBe(1);
  for (const { body, headers } of received)
    expect(await verify('secret', body, headers['x-hub-signature-256'])).toBe(true);
});

test('deliveries are dropped, repeated, reordered and redelivered', async () => {
  const { hub, repo, writer } = await startSite();
  const { hook, received } = await startReceiver();
  const hold = gate();
  hub.addWebhook(repo, hook);
  hub.interceptDeliveries(({ payload: { issue } }) => (issue.title === 'hold' ? hold.opened : issue.title));
  for (const title of ['hold', 'drop', 'repeat']) await writer('POST /issues', { title });
  await vi.waitFor(() => expect(received).toHaveLength(2), 10_000);
  hold.open();
  await hub.idle();
  await hub.redeliver(hub.deliveries.find(({ status }) => status === 'dropped'));

  expect(received.map(({ payload }) => payload.issue.title)).toEqual(['repeat', 'repeat', 'hold', 'drop']);
});
