import { GitHub, type GitHubOptions } from '../../activities/github/github.js';
import { privateKey, startSite } from '../local-github/fixture.js';
import { GRANTS } from '../support/identity.js';

export const MODES = ['apps', 'token'] as const;

/** Drover's client on a local GitHub, as three Apps or with the admin's token. */
export async function startClient(mode: (typeof MODES)[number] = 'apps', options: Partial<GitHubOptions> = {}) {
  const site = await startSite();
  const [dev, review, orchestrator] = Object.entries(GRANTS).map(([role, grants]) => site.installApp(role, grants));
  const key = ({ id }) => ({ id: String(id), privateKey });
  const github = new GitHub({
    apiUrl: site.hub.apiUrl,
    writeSpacingMs: 0,
    repos: ['acme/shop'],
    reviewerToken: site.reader.token,
    credentials:
      mode === 'apps'
        ? { kind: 'apps', apps: { dev: key(dev), review: key(review), orchestrator: key(orchestrator) } }
        : { kind: 'token', token: site.admin.token },
    ...options,
  });
  const ref = { id: site.repo.id, name: site.repo.fullName };
  return { ...site, github, ref, apps: { dev, review, orchestrator }, track: github.as('track', ref) };
}
