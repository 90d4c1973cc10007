import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { KEY, scratchFolder, sendJson, serve, startBroker } from './driver.js';

async function fronting(handle) {
  const registry = await serve((request, response) =>
    request.headers.authorization === `Bearer ${KEY}` ? handle(request, response) : response.writeHead(401).end(),
  );
  const registries = { team: { url: `${registry.url}/npm/`, headers: { Authorization: `Bearer ${KEY}` } } };
  return { registry, broker: await startBroker({ registries }) };
}

test('npm installs a private package, tarball included, with no credential of its own', async () => {
  const cwd = scratchFolder();
  const manifest = { name: '@team/tool', version: '1.0.0' };
  mkdirSync(join(cwd, 'package'));
  writeFileSync(join(cwd, 'package/package.json'), JSON.stringify(manifest));
  writeFileSync(join(cwd, 'package.json'), '{}');
  const { stdout: tarball } = await execa('tar', ['cz', 'package'], {
    cwd,
    encoding: 'buffer',
    stripFinalNewline: false,
  });

  const { registry, broker } = await fronting(({ url }, response) => {
    if (url === '/npm/@team/tool/-/tool.tgz') return response.end(tarball);
    const dist = { tarball: `${registry.url}/npm/@team/tool/-/tool.tgz` };
    sendJson(response, { ...manifest, 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...manifest, dist } } });
  });
  const flags = [`--registry=${broker.url}/registry/team/`, '--no-audit', '--no-update-notifier'];
  const env = { PATH: process.env.PATH, HOME: cwd };
  await execa('npm', ['install', '@team/tool', ...flags], { cwd, env, extendEnv: false });

  expect(JSON.parse(readFileSync(join(cwd, 'node_modules/@team/tool/package.json'), 'utf8'))).toEqual(manifest);
  expect(registry.requests[0].url).toBe('/npm/@team%2ftool');
});

test.for([
  ['PUT', '/registry/team/tool', 405],
  ['GET', '/registry/team/../other/tool', 404],
  ['GET', '/registry/team/..%2fadmin', 403],
  ['GET', '/registry/team/..;/admin', 403],
  ['GET', '/registry/team/%252e%252e/admin', 403],
  ['GET', '/registry/team/-/npm/v1/tokens', 403],
])('%s %s is refused', async ([method, path, status]) => {
  const { registry, broker } = await fronting((_, response) => response.end());
  expect((await broker.send(method, path)).status).toBe(status);
  expect(registry.requests).toEqual([]);
});

test('a redirect is handed to the client, and an echoed credential is struck out', async () => {
  const { registry, broker } = await fronting((_, response) =>
    response.writeHead(302, { location: '/npm/b' }).end(KEY),
  );
  const reply = await broker.send('GET', '/registry/team/a', undefined, { host: '127.0.0.1:1' });
  expect(reply).toMatchObject({ text: '[redacted]', headers: { location: 'http://127.0.0.1:1/registry/team/b' } });
  expect(registry.requests).toHaveLength(1);
});
