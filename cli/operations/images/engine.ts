import type Dockerode from 'dockerode';
import { engineAddress, findEngine } from '../../../activities/sandbox/docker/find-engine.js';
import { UserError } from '../../../domain/user-error.js';
import type { Settings } from '../../settings/settings.js';

export async function engineOf({ sandbox: { docker } }: Settings): Promise<Dockerode> {
  const engine = await findEngine(docker);
  if (engine) return engine;
  const { host } = await engineAddress(docker);
  throw new UserError(
    `No Docker engine answers at ${host}. Start Docker, or set DOCKER_HOST. bubblewrap needs no image.`,
  );
}
