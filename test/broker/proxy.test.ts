import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { isListed, mayConnect, parseAllowedHosts, parseAuthority } from '../../activities/broker/allowed-hosts.js';
import { readMeter } from '../../activities/broker/broker.js';
import { serve, startBroker } from './driver.js';

const rules = parseAllowedHosts(['one.test', 'two.test:8443', '*.many.test', '10.0.0.5', '[fd00::5]:8080']);

test.for([
  ['ONE.test.:443', true],
  ['one.test:80', true],
  ['one.test:22', false],
  ['sub.one.test:443', false],
  ['two.test:8443', true],
  ['two.test:443', false],
  ['a.b.many.test:443', true],
  ['many.test:443', false],
  ['toomany.test:443', false],
])('%s is listed: %s', ([authority, listed]) => {
  expect(isListed(rules, parseAuthority(authority))).toBe(listed);
});

test.for([
  ['8.8.8.8', 443, true],
  ['10.0.0.5', 443, true],
  ['fd00::5', 8080, true],
  ['10.0.0.5', 22, false],
  ...['127.0.0.1', '0.0.0.0', '10.0.0.6', '172.16.0.1', '192.168.0.1', '169.254.0.1', '100.64.0.1', '::1', '::']
    .concat(['fe80::1', 'fd00::6', '::ffff:127.0.0.1', '64:ff9b::a00:1'])
    .map((address) => [address, 443, false]),
])('a listed name may lead to %s, port %i: %s', ([address, port, allowed]) => {
  expect(mayConnect(rules, address, port)).toBe(allowed);
});

test.for(['*', 'https://one.test', 'one.test/path', 'one.test:99999', ''])('“%s” is no entry', (entry) => {
  expect(() => parseAllowedHosts([entry])).toThrow(/DROVER_ALLOW_HOSTS/);
});

async function proxyTo(allowHosts) {
  const site = await serve(async (request, response) => response.end(`${request.url} ${await text(request)}`));
  const resolve = vi.fn(async () => ['127.0.0.1']);
  const broker = await startBroker({ allowHosts: allowHosts.map((host) => `${host}:${site.port}`), resolve });
  return { site, resolve, broker, target: `site.test:${site.port}` };
}

test('an allowed host is reached at the address that was checked, plainly and by tunnel', async () => {
  const { site, resolve, broker, target } = await proxyTo(['site.test', '127.0.0.1']);
  const reply = await broker.send('POST', `http://${target}/a?b`, 'sent', { host: 'other.test' });
  expect(reply).toMatchObject({ status: 200, text: '/a?b sent' });
  expect(site.requests[0].headers.host).toBe(target);

  const { status, socket } = await broker.tunnel(target);
  expect(status).toBe(200);
  socket.write('GET /inside HTTP/1.0\r\n\r\n');
  expect(await text(socket)).toContain('/inside');
  expect(resolve).toHaveBeenCalledTimes(2);
});

test('a host that is not listed is refused without a look-up, and recorded', async () => {
  const { site, resolve, broker, target } = await proxyTo(['127.0.0.1']);
  expect((await broker.tunnel(target)).status).toBe(403);
  expect((await broker.send('GET', `http://${target}/`)).text).toContain(`add ${target} to DROVER_ALLOW_HOSTS`);
  expect(resolve).not.toHaveBeenCalled();
  expect(site.requests).toEqual([]);
  expect(readMeter(broker.meterFile).refusedHosts).toEqual([target]);
});

test('a listed name that resolves to loopback is refused', async () => {
  const { site, broker, target } = await proxyTo(['site.test']);
  expect((await broker.tunnel(target)).status).toBe(403);
  expect((await broker.send('GET', `http://${target}/`)).status).toBe(403);
  expect(site.requests).toEqual([]);
  expect(broker.report().refusedHosts).toEqual([`127.0.0.1:${site.port}`]);
});

test('the record holds only host names, and at most twenty', async () => {
  const { broker } = await proxyTo([]);
  expect((await broker.send('GET', 'http://a(b)*.test/')).status).toBe(400);
  for (let n = 0; n < 25; n++) await broker.tunnel(`host-${n}.test:443`);
  expect(broker.report().refusedHosts).toEqual(Array.from({ length: 20 }, (_, n) => `host-${n}.test`));
});

test('an allowed host that is down gives 502', async () => {
  const { site, broker, target } = await proxyTo(['site.test', '127.0.0.1']);
  site.close();
  expect((await broker.tunnel(target)).status).toBe(502);
});

test('closing the broker ends its tunnels', async () => {
  const { broker, target } = await proxyTo(['site.test', '127.0.0.1']);
  const { socket } = await broker.tunnel(target);
  await Promise.all([broker.close(), once(socket.resume(), 'close')]);
  expect(socket.destroyed).toBe(true);
});
