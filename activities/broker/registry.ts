// Fronts a package registry, read-only, with its credential.
import { unescape } from 'node:querystring';
import type { RunSpec } from '../../domain/run-spec.js';
import { parseAuthority } from './allowed-hosts.js';
import { Refusal } from './refusal.js';
import type { Replacement } from './replace-text.js';
import { callUpstream, headersFor, relay, type Exchange, type Upstream } from './upstream.js';

const REQUEST_HEADERS = /^(accept|user-agent|if-none-match|if-modified-since)$/;
const REPLY_HEADERS = /^(content-type|etag|last-modified|cache-control|retry-after|location)$/;
/** Indexes, which hold links. A package's own files (a POM, say) have checksums and must pass unchanged. */
const INDEX = /json|html/;
/** Some servers decode a path before they resolve its dots, and some ignore what follows a semicolon. */
const CLIMBS = /(^|[/\\])\.\.([/\\;]|$)|%/;
const NPM_ACCOUNT = /(^|\/)-\/+(user|npm\/+v1\/+(user|tokens))/i;

/** A registry with one of these names is the one that its package managers use. */
export function registryPlaces({ npm, maven, pypi }: Record<string, Upstream>): RunSpec['registries'] {
  return { npm: npm && '/registry/npm/', maven: maven && '/registry/maven/', pypi: pypi && '/registry/pypi/simple/' };
}

/** `path` is what follows `/registry/<name>`. */
export async function frontRegistry(exchange: Exchange, name: string, registry: Upstream, path: string): Promise<void> {
  const { request, response, url, signal } = exchange;
  if (request.method !== 'GET' && request.method !== 'HEAD') throw new Refusal(405, 'Registries are read-only.');
  const decoded = unescape(path);
  if (CLIMBS.test(decoded) || NPM_ACCOUNT.test(decoded)) throw new Refusal(403, 'That is not a package’s path.');
  const host = request.headers.host ?? '';
  if (!parseAuthority(host)) throw new Refusal(400, 'The Host header is not a host.');

  // A Python index keeps its files beside `simple`, not under it.
  const base = new URL(registry.url).href.replace(name === 'pypi' ? /(\/simple)?\/*$/ : /\/+$/, '');
  // npm takes a lockfile's URL and changes only its start, so the registry's own path is still in it.
  const { origin } = new URL(base);
  const whole = name === 'npm' && (origin + path).startsWith(`${base}/`) && path.endsWith('.tgz');
  const target = (whole ? origin : base) + path + url.search;
  const headers = headersFor(request, REQUEST_HEADERS, registry.headers);
  const reply = await callUpstream(`The registry “${name}”`, target, { method: request.method, headers, signal });

  // npm's metadata names each tarball by its absolute URL, where the sandbox could not go and would have no credential.
  // A link or redirect to anywhere else is left as it is, for the proxy to allow or refuse.
  const toBroker: Replacement = [`${base}/`, `http://${host}/registry/${name}/`];
  const location = reply.headers.get('location');
  const isIndex = INDEX.test(reply.headers.get('content-type') ?? '');
  const absolute = new Headers(reply.headers);
  if (location) absolute.set('location', new URL(location, target).href);

  await relay(new Response(reply.body, { status: reply.status, headers: absolute }), response, {
    credentials: registry.headers,
    allowedHeaders: REPLY_HEADERS,
    rewrites: isIndex || location ? [toBroker] : [],
  });
}
