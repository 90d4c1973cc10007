// Verify, reduce, signal. A 2xx means that Temporal has every signal, so GitHub's log shows what may need repair.
import { randomUUID } from 'node:crypto';
import type { Client } from '@temporalio/client';
import express, { type ErrorRequestHandler, type Express, type Request } from 'express';
import type { Logger } from 'pino';
import { SECOND } from '../domain/duration.js';
import { wakeWorkflow } from '../workflows/messages.js';
import { reduce, type Waking } from './reduce.js';
import { isSigned } from './signature.js';

export interface GatewayOptions {
  secret: string;
  temporal: Client;
  log: Logger;
  onAnswer: (status: number) => void;
}

interface Answer {
  status: number;
  message: string;
}

/** GitHub sends nothing larger. */
const MAX_BODY = '25mb';
/** GitHub hangs up after 10 s. */
const DEADLINE = 6 * SECOND;

export function createGateway(options: GatewayOptions): Express {
  const send = (request: Request, response: express.Response, { status, message }: Answer): void => {
    const about = { event: request.get('x-github-event'), delivery: request.get('x-github-delivery'), status };
    options.log[status < 400 ? 'debug' : 'warn'](about, message);
    options.onAnswer(status);
    response.status(status).json({ message });
  };
  const unreadable: ErrorRequestHandler = (error: { status?: number }, request, response, next) => {
    if (response.headersSent) next(error);
    else if (error.status === 413) send(request, response, { status: 413, message: 'The body is larger than 25 MB.' });
    else send(request, response, { status: 400, message: 'The request cannot be read.' });
  };

  return express()
    .disable('x-powered-by')
    .disable('etag')
    .get('/healthz', (_, response) => void response.json({ message: 'Alive.' }))
    .post('/{*path}', express.raw({ type: () => true, limit: MAX_BODY, inflate: false }), async (request, response) =>
      send(request, response, await receive(request, options)),
    )
    .use((_, response: express.Response) => void response.status(404).json({ message: 'Webhooks are posted here.' }))
    .use(unreadable);
}

async function receive(request: Request, { secret, temporal, log }: GatewayOptions): Promise<Answer> {
  const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  if (!isSigned(body, request.get('x-hub-signature-256'), secret)) {
    return {
      status: 401,
      message: 'The signature does not match. The webhook’s secret must be DROVER_WEBHOOK_SECRET.',
    };
  }
  const event = request.get('x-github-event');
  if (!event) return { status: 400, message: 'The X-GitHub-Event header is missing.' };

  let wakings: Waking[];
  try {
    wakings = reduce(event, payloadOf(body), request.get('x-github-delivery') ?? randomUUID());
  } catch (error) {
    const fault = error instanceof SyntaxError ? 'is not JSON' : 'does not have this event’s shape';
    return { status: 400, message: `The body ${fault}.` };
  }
  if (wakings.length === 0) return { status: 200, message: 'Ignored.' };

  try {
    await temporal.withDeadline(Date.now() + DEADLINE, () =>
      Promise.all(
        wakings.map(({ start, wake, startIfMissing }) => wakeWorkflow(temporal, start, wake, startIfMissing)),
      ),
    );
    return { status: 202, message: `Passed on to ${wakings.map(({ start }) => start.options.workflowId).join(', ')}.` };
  } catch (error) {
    const { message, cause } = error as Error;
    log.warn(cause instanceof Error ? cause.message : message);
    return { status: 503, message: 'Temporal did not take the event. The next sweep will find what it said.' };
  }
}

/** A repository's webhook is a form unless its owner chose JSON. */
function payloadOf(body: Buffer): unknown {
  const text = new TextDecoder().decode(body);
  return JSON.parse(text.startsWith('payload=') ? (new URLSearchParams(text).get('payload') ?? '') : text);
}
