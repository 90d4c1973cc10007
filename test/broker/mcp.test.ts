import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, test } from 'vitest';
import { checkMcpServer } from '../../activities/broker/broker.js';
import { UserError } from '../../domain/user-error.js';
import { KEY, serve, startBroker } from './driver.js';
import { knowledgeBase, MCP_TOKEN } from './knowledge-base.js';

async function startServer(json = false) {
  const http = await serve(knowledgeBase(json));
  return { http, server: { url: `${http.url}/mcp`, headers: { 'X-Token': MCP_TOKEN } } };
}

test('a client with no credential calls a tool through the broker', async () => {
  const broker = await startBroker({ mcpServers: { kb: (await startServer()).server } });
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${broker.url}/mcp/kb`)));
  expect((await client.callTool({ name: 'lookup' })).content).toEqual([{ type: 'text', text: 'Use tabs.' }]);
  await client.close();

  expect((await broker.send('POST', '/mcp/other', {})).status).toBe(404);
  expect((await broker.send('POST', '/mcp/kb/admin', {})).status).toBe(404);
});

test.for([false, true])('the check passes, and ends its session (plain JSON: %s)', async (json) => {
  const { http, server } = await startServer(json);
  await checkMcpServer(server);
  expect(http.requests.map(({ method }) => method)).toEqual(['POST', 'DELETE']);
});

test('the check says what is wrong', async () => {
  const { server } = await startServer();
  await expect(checkMcpServer({ name: 'kb', url: server.url })).rejects.toThrow(/“kb” answered with status 401/);

  const website = await serve((_, response) => response.setHeader('connection', 'close').end('<html>'));
  await expect(checkMcpServer(website)).rejects.toThrow(/does not speak MCP/);

  website.close();
  const error = await checkMcpServer({ url: `${website.url}/?key=${KEY}` }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(`at 127.0.0.1:${website.port} could not be reached (ECONNREFUSED)`);
  expect(error.message).not.toContain(KEY);
});
