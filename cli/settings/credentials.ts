// The settings that hold a credential: GitHub's, the model providers', and those of the servers that the broker fronts.
import type { BrokerOptions, Upstream } from '../../activities/broker/broker.js';
import type { Credentials } from '../../activities/github/github.js';
import { ROLES } from '../../activities/github/jobs.js';
import type { Source } from './source.js';
import { headers, privateKey, token, url } from './values.js';

/** The Apps win over a token, so that one left behind from the quick start does no harm. */
export function readCredentials(source: Source, cwd: string): Credentials | null {
  const personal = source.get('DROVER_GITHUB_TOKEN', token);
  const [dev, review, orchestrator] = ROLES.map((role) => {
    const id = source.get(`DROVER_${role.toUpperCase()}_APP_ID`, token);
    const key = source.get(`DROVER_${role.toUpperCase()}_APP_KEY`, privateKey(cwd));
    return id && key ? { id, privateKey: key } : null;
  });
  if (dev && review && orchestrator) return { kind: 'apps', apps: { dev, review, orchestrator } };

  const names = ROLES.flatMap((role) => ['ID', 'KEY'].map((part) => `DROVER_${role.toUpperCase()}_APP_${part}`));
  const given = names.find((name) => name in source.values);
  const missing = names.filter((name) => !(name in source.values));
  if (given && missing.length > 0) {
    source.refuse(given, `is set, but the three Apps also need ${missing.join(', ')}. \`drover setup\` creates them.`);
  }
  return personal ? { kind: 'token', token: personal } : null;
}

export function readProviders(source: Source): BrokerOptions['providers'] {
  const defaults = { anthropic: 'https://api.anthropic.com', openai: 'https://api.openai.com/v1' };
  return Object.fromEntries(
    Object.entries(defaults).flatMap(([provider, usual]) => {
      const apiKey = source.get(`${provider.toUpperCase()}_API_KEY`, token);
      return apiKey
        ? [[provider, { apiKey, baseUrl: source.get(`${provider.toUpperCase()}_BASE_URL`, url) ?? usual }]]
        : [];
    }),
  );
}

/** `<prefix>_ERROR_TRACKER_URL` and `<prefix>_ERROR_TRACKER_HEADERS` describe the server `error-tracker`. */
export function readUpstreams(source: Source, prefix: string): Record<string, Upstream> {
  const pattern = new RegExp(`^${prefix}_([A-Z0-9_]+)_(?:URL|HEADERS)$`);
  const names = new Set(source.names.flatMap((name) => pattern.exec(name)?.[1] ?? []));
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const [urlName, headersName] = [`${prefix}_${name}_URL`, `${prefix}_${name}_HEADERS`];
      const [address, added] = [source.get(urlName, url), source.get(headersName, headers)];
      if (added && !(urlName in source.values)) source.refuse(headersName, `needs ${urlName} beside it.`);
      return address ? [[name.toLowerCase().replaceAll('_', '-'), { url: address, headers: added }]] : [];
    }),
  );
}
