// Finds the token counts in a reply as it passes through.
import { extractUsage, findProvider } from '@pydantic/genai-prices';
import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import { MODEL_NAME } from './model-request.js';
import type { ModelRoute } from './model-routes.js';
import { parseJson } from './parse-json.js';
import type { Tokens } from './prices.js';

export interface Counts {
  model: string | undefined;
  tokens: Tokens;
  /** False while the reply may still grow. */
  final: boolean;
}

const carrier = z.object({
  model: z.string().regex(MODEL_NAME).optional().catch(undefined),
  usage: z.record(z.string(), z.unknown()).nullish(),
});
/** Anthropic nests its first counts in `message`, and OpenAI's Responses nests them in `response`. */
const event = carrier.extend({
  type: z.string().optional(),
  message: carrier.optional(),
  response: carrier.optional(),
});
const LAST_EVENT = /^(message_stop|response\.(completed|incomplete|failed))$/;

export async function* watchUsage(
  route: ModelRoute,
  source: AsyncIterable<Uint8Array>,
  isStream: boolean,
  onCounts: (counts: Counts) => void,
): AsyncGenerator<Uint8Array> {
  let model: string | undefined;
  const usage = new Map<string, unknown>();

  function read(data: string, isLast: boolean): void {
    const parsed = event.safeParse(parseJson(data)).data;
    const part = parsed?.message ?? parsed?.response ?? parsed;
    model = part?.model ?? model;
    for (const [name, count] of Object.entries(part?.usage ?? {})) {
      if (count !== null) usage.set(name, count);
    }
    const final = isLast || LAST_EVENT.test(parsed?.type ?? '');
    if (!final && !parsed?.message) return;
    const tokens = tokensOf(route, Object.fromEntries(usage));
    if (tokens) onCounts({ model, tokens, final });
  }

  const parser = createParser({ onEvent: ({ data }) => read(data, data === '[DONE]') });
  const decoder = new TextDecoder();
  let whole = '';
  for await (const chunk of source) {
    const text = decoder.decode(chunk, { stream: true });
    if (isStream) parser.feed(text);
    else whole += text;
    yield chunk;
  }
  if (!isStream) read(whole, true);
}

/** Null when the reply lacks a count that a price needs. */
function tokensOf(route: ModelRoute, usage: object): Tokens | null {
  const provider = findProvider({ providerId: route.provider });
  if (!provider || !route.flavor) return null;
  try {
    return extractUsage(provider, { usage }, route.flavor).usage;
  } catch {
    return null;
  }
}
