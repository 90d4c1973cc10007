import type { IncomingMessage, ServerResponse } from 'node:http';
import { frontMcpServer } from './mcp.js';
import { forwardModelCall, type ModelAccount } from './model-call.js';
import { MODEL_ROUTES } from './model-routes.js';
import { forwardPlain, type ProxyOptions } from './proxy.js';
import { Refusal } from './refusal.js';
import { frontRegistry } from './registry.js';
import type { Upstream } from './upstream.js';

export interface Routes {
  account: ModelAccount;
  proxy: ProxyOptions;
  registries: Record<string, Upstream>;
  mcpServers: Record<string, Upstream>;
  grantsMcp?: (name: string) => Promise<boolean>;
}

type Router = (request: IncomingMessage, response: ServerResponse, signal: AbortSignal) => Promise<void>;

/** A POST's body is held in the worker's memory. */
const MAX_POSTS_AT_ONCE = 16;

export function createRouter({ account, proxy, grantsMcp, ...fronted }: Routes): Router {
  const registries = new Map(Object.entries(fronted.registries));
  const mcpServers = new Map(Object.entries(fronted.mcpServers));
  let posts = 0;

  async function limited(request: IncomingMessage, handle: () => Promise<void>): Promise<void> {
    if (request.method !== 'POST') return handle();
    if (posts >= MAX_POSTS_AT_ONCE) throw new Refusal(429, `A run may make ${MAX_POSTS_AT_ONCE} calls at once.`);
    posts++;
    await handle().finally(() => posts--);
  }

  return async (request, response, signal) => {
    const target = request.url ?? '';
    const isProxied = !target.startsWith('/');
    const url = URL.parse(isProxied ? target : `http://broker${target}`);
    if (!url) throw new Refusal(400, 'The request’s target is not a URL.');
    const exchange = { request, response, url, signal };
    if (isProxied) return forwardPlain(exchange, proxy);

    const model = request.method === 'POST' && MODEL_ROUTES.get(url.pathname);
    if (model) return limited(request, () => forwardModelCall(exchange, model, account));

    const [, kind, name = '', path = ''] = /^\/(registry|mcp)\/([^/]+)(.*)$/.exec(url.pathname) ?? [];
    const registry = kind === 'registry' && registries.get(name);
    if (registry) return frontRegistry(exchange, name, registry, path);
    const mcpServer = kind === 'mcp' && path === '' && mcpServers.get(name);
    if (mcpServer && (await grantsMcp?.(name)) !== false)
      return limited(request, () => frontMcpServer(exchange, name, mcpServer));

    throw new Refusal(404, 'Drover’s broker has no such route.');
  };
}
