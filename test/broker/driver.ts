import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openBroker } from '../../activities/broker/broker.js';

export const KEY = 'the-real-key-0123456789';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'drover-broker-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A loopback server that logs its requests. */
export async function listen(handle) {
  const requests = [];
  const server = createServer((incoming, response) => {
    requests.push(incoming);
    handle(incoming, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

/** The same, for one test. */
export async function serve(handle) {
  const server = await listen(handle);
  onTestFinished(server.close);
  return server;
}

export const providersAt = (url) => ({
  anthropic: { baseUrl: url, apiKey: KEY },
  openai: { baseUrl: `${url}/v1`, apiKey: KEY },
});

/** A broker, with a loopback port piped to its socket as a sandbox has. */
export async function startBroker(options) {
  const meterFile = options.meterFile ?? join(scratchFolder(), 'meter');
  const broker = await openBroker({ providers: {}, budgetUsd: 1, ...options, meterFile });
  const port = createTcpServer((client) => pipeline(client, connect(broker.socket), client, () => {}));
  await once(port.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => broker.close().then(() => void port.close()));

  async function open(method, path, body, headers = {}) {
    const outgoing = request({ socketPath: broker.socket, method, path, headers });
    outgoing.end(typeof body === 'object' ? JSON.stringify(body) : body);
    // A reply can overtake the last write, which would fail if the test then closed the broker.
    const [[reply]] = await Promise.all([once(outgoing, 'response'), once(outgoing, 'finish')]);
    return reply;
  }

  async function send(method, path, body, headers) {
    const reply = await open(method, path, body, headers);
    return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
  }

  async function tunnel(path) {
    const outgoing = request({ socketPath: broker.socket, agent: false, method: 'CONNECT', path }).end();
    const [reply, socket] = await once(outgoing, 'connect');
    return { status: reply.statusCode, socket };
  }

  return { ...broker, meterFile, url: `http://127.0.0.1:${port.address().port}`, open, send, tunnel };
}

export const MESSAGES = '/anthropic/v1/messages';

export const message = (more = {}) => ({
  model: 'claude-sonnet-5',
  max_tokens: 128_000,
  messages: [{ role: 'user', content: 'Hello' }],
  ...more,
});

export function sendJson(response, body, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function sendEvents(response, ...events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  return response;
}
