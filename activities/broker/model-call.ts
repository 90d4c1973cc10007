// Forwards one call to a model, with the real key and within the budget.
import { randomUUID } from 'node:crypto';
import type { Budget } from './budget.js';
import type { Meter } from './meter.js';
import { parseModelRequest } from './model-request.js';
import { PROVIDERS, type ModelRoute, type ProviderId } from './model-routes.js';
import { Refusal } from './refusal.js';
import { watchUsage } from './reply-usage.js';
import { Reservation, worstCaseUsd } from './reservation.js';
import {
  bodyOf,
  callUpstream,
  headersFor,
  isRedirect,
  readBody,
  relay,
  Unreachable,
  type Exchange,
} from './upstream.js';

export interface ProviderAccess {
  /** As the provider's SDK takes it: OpenAI's includes `/v1`, and Anthropic's does not. */
  baseUrl: string;
  apiKey: string;
}

export interface ModelAccount {
  providers: Partial<Record<ProviderId, ProviderAccess>>;
  budget: Budget;
  meter: Meter;
}

const REPLY_HEADERS = /^(content-type|retry-after(-ms)?|x-should-retry|(x-)?request-id)$/;

export async function forwardModelCall(exchange: Exchange, route: ModelRoute, account: ModelAccount): Promise<void> {
  const { budget, meter } = account;
  const { name, settings, credentials } = PROVIDERS[route.provider];
  const access = account.providers[route.provider];
  // Not 401, which Claude Code retries for minutes.
  if (!access?.apiKey) throw new Refusal(400, `${name} needs a key: set ${settings.key} for Drover’s worker.`);

  const request = parseModelRequest(route, await readBody(exchange.request));
  const relaying = { credentials: credentials(access.apiKey), allowedHeaders: REPLY_HEADERS };
  if (route.flavor === null) {
    const reply = await send(exchange, route, access, request.body);
    refuseWrongSettings(reply, route);
    return relay(reply, exchange.response, relaying);
  }

  const call = randomUUID();
  if (!(await budget.enter(call, worstCaseUsd(route.provider, request), exchange.signal))) {
    meter.noteBudgetSpent();
    throw new Refusal(402, `This run has spent its budget of $${budget.usd}.`);
  }
  let reservation: Reservation | undefined;
  try {
    exchange.signal.throwIfAborted();
    reservation = new Reservation(meter, call, route.provider, request, () => exchange.response.destroy());
    const reply = await send(exchange, route, access, request.body);
    if (!reply.ok) reservation.release();
    refuseWrongSettings(reply, route);
    const isStream = reply.headers.get('content-type')?.includes('text/event-stream') ?? request.stream;
    const body = watchUsage(route, bodyOf(reply), isStream, (counts) => reservation?.update(counts));
    await relay(reply, exchange.response, { ...relaying, body });
  } catch (error) {
    if (error instanceof Unreachable && error.neverConnected) reservation?.release();
    throw error;
  } finally {
    reservation?.end();
    budget.leave(call);
  }
}

function send(exchange: Exchange, route: ModelRoute, access: ProviderAccess, body: string): Promise<Response> {
  const { name, headers, credentials } = PROVIDERS[route.provider];
  const query = exchange.url.searchParams.get('beta') === 'true' ? '?beta=true' : '';
  return callUpstream(name, access.baseUrl.replace(/\/+$/, '') + route.path + query, {
    method: 'POST',
    headers: headersFor(exchange.request, headers, {
      'content-type': 'application/json',
      ...credentials(access.apiKey),
    }),
    body,
    signal: exchange.signal,
  });
}

/** A provider's own 401 may quote a part of the key, which no search for the whole would find. */
function refuseWrongSettings(reply: Response, route: ModelRoute): void {
  const { name, settings } = PROVIDERS[route.provider];
  if (reply.status === 401) throw new Refusal(401, `${name} rejected the key: check ${settings.key}.`);
  if (isRedirect(reply)) throw new Refusal(502, `${name} answered with a redirect: check ${settings.url}.`);
}
