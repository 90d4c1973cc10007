import { AppIdentity } from '../../../activities/github/app-identity.js';
import type { GitHub } from '../../../activities/github/github.js';
import { ROLES } from '../../../activities/github/jobs.js';
import { hasName } from '../../../domain/labels.js';

/**
 * What still has to be installed, as one line for each App. Drover serves the repositories in the settings, or else all
 * that the orchestrator App is on, and needs the other two there as well.
 */
export async function missingInstallations(github: GitHub, listed: string[]): Promise<string[]> {
  const apps = ROLES.flatMap((role) => {
    const app = github.identities[role];
    return app instanceof AppIdentity ? [{ role, app }] : [];
  });
  const found = await Promise.all(
    apps.map(async ({ role, app }) => ({ role, names: (await app.repositories()).map(({ name }) => name) })),
  );
  const wanted = listed.length > 0 ? listed : (found.find(({ role }) => role === 'orchestrator')?.names ?? []);
  return found.flatMap(({ role, names }) => {
    const absent = wanted.filter((name) => !hasName(names, name));
    if (absent.length === 0 && names.length > 0) return [];
    const where =
      absent.length > 5 ? `${absent.slice(0, 5).join(', ')} and ${absent.length - 5} more` : absent.join(', ');
    return [`the ${role} App${where && ` on ${where}`}`];
  });
}
