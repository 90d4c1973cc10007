// A real MCP server, built on the SDK, with one tool. It answers only a request that carries the token.
import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

export const MCP_TOKEN = 'the-knowledge-base-token';

export function knowledgeBase(enableJsonResponse = false) {
  const sessions = new Map();

  async function openSession() {
    const mcp = new McpServer({ name: 'kb', version: '1' });
    mcp.registerTool('lookup', {}, () => ({ content: [{ type: 'text', text: 'Use tabs.' }] }));
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await mcp.connect(transport);
    return transport;
  }

  return async (request, response) => {
    if (request.headers['x-token'] !== MCP_TOKEN) return response.writeHead(401).end();
    const transport = sessions.get(request.headers['mcp-session-id']) ?? (await openSession());
    return transport.handleRequest(request, response);
  };
}
