import { join } from 'node:path';
import type { Adapter } from './adapter.js';

/** Any program at all. It writes `actions.json` itself. */
export const command: Adapter = ({ spec, folders }) => {
  if (!spec.agent.command) throw new Error('The command runtime needs `command` in the policy.');
  return Promise.resolve({
    argv: ['sh', '-c', spec.agent.command],
    skillsFolder: join(folders.home, '.agents/skills'),
  });
};
