// Tries each key on the provider's list of models, which costs nothing.
import type { ProviderAccess } from '../../../activities/broker/broker.js';
import { type ProviderId, PROVIDERS } from '../../../activities/broker/model-routes.js';
import { SECOND } from '../../../domain/duration.js';
import type { Runtime } from '../../../domain/run-spec.js';
import type { Settings } from '../../settings/settings.js';
import { failure, type Finding, ok, warning } from './finding.js';

const CHECK = 'Model key';

const PROBES = {
  anthropic: { runtime: 'claude-code', path: '/v1/models', headers: { 'anthropic-version': '2023-06-01' } },
  openai: { runtime: 'codex', path: '/models', headers: {} },
} as const;

export async function checkModelKeys({ broker }: Settings, runtimes: Runtime[]): Promise<Finding[]> {
  const findings = (Object.keys(PROBES) as ProviderId[]).map(async (provider) => {
    const { runtime } = PROBES[provider];
    const { key } = PROVIDERS[provider].settings;
    const access = broker.providers[provider];
    if (access) return [await tryKey(provider, access)];
    const fix = `Put ${key} in .env, or choose another runtime in the policy.`;
    return runtimes.includes(runtime) ? [failure(CHECK, `The ${runtime} runtime needs ${key}.`, fix)] : [];
  });
  return (await Promise.all(findings)).flat();
}

async function tryKey(provider: ProviderId, { apiKey, baseUrl }: ProviderAccess): Promise<Finding> {
  const { settings, credentials } = PROVIDERS[provider];
  const { path, headers } = PROBES[provider];
  const { host } = new URL(baseUrl);
  let status: number;
  try {
    // A redirect would carry the key somewhere else.
    ({ status } = await fetch(baseUrl + path, {
      headers: { ...headers, ...credentials(apiKey) },
      redirect: 'manual',
      signal: AbortSignal.timeout(15 * SECOND),
    }));
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    return failure(CHECK, `${host} does not answer: ${message}`, `Check ${settings.url} and the network.`);
  }
  if (status === 200) return ok(CHECK, `${host} accepts ${settings.key}.`);
  if (status === 401) return failure(CHECK, `${host} refuses ${settings.key}.`, 'Make a new key, and put it in .env.');
  // A gateway, or a restricted key, may serve messages and no list.
  const unknown = `${host} answered ${status} when asked for its models, so ${settings.key} is unconfirmed.`;
  return warning(CHECK, unknown, `Check ${settings.url} and the key’s restrictions, or ask again later.`);
}
