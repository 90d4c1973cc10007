// A package registry on loopback that answers only to its token.
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { afterAll } from 'vitest';
import { listen } from '../broker/driver.js';

const TOKEN = 'the-private-registry-token';

export async function privateRegistry(name: string, find: (path: string, url: string) => unknown) {
  const registry = await listen(async ({ url, headers }, response) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    const found = await find(decodeURIComponent(url), registry.url);
    if (!found) return response.writeHead(404).end();
    if (Buffer.isBuffer(found)) return response.end(found);
    if (typeof found === 'string') return response.setHeader('content-type', 'text/html').end(found);
    response.setHeader('content-type', 'application/json').end(JSON.stringify(found));
  });
  afterAll(registry.close);
  const prefix = `DROVER_REGISTRY_${name.toUpperCase()}`;
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const settings = {
    [`${prefix}_URL`]: registry.url,
    [`${prefix}_HEADERS`]: `Authorization: ${headers.Authorization}`,
  };
  return { ...registry, headers, settings };
}

/** Holds `@acme/shout`, which exports a function that makes text upper case. */
export async function npmRegistry() {
  const manifest = { name: '@acme/shout', version: '1.0.0' };
  const archive = pack();
  archive.entry({ name: 'package/package.json' }, JSON.stringify(manifest));
  archive.entry({ name: 'package/index.js' }, 'module.exports = (text) => text.toUpperCase();');
  archive.finalize();
  const tarball = gzipSync(await buffer(archive));
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const file = '/@acme/shout/-/shout-1.0.0.tgz';

  const registry = await privateRegistry('npm', (path, url) => {
    const versions = { '1.0.0': { ...manifest, dist: { integrity, tarball: url + file } } };
    return { [file]: tarball, '/@acme/shout': { ...manifest, 'dist-tags': { latest: '1.0.0' }, versions } }[path];
  });
  return { ...registry, integrity, tarballUrl: registry.url + file };
}
