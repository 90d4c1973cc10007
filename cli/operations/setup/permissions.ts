// The least that each App needs. `setup` asks GitHub for this, and `doctor` holds each installation to it.
import { JOBS, type Permissions, type Role } from '../../../activities/github/jobs.js';

/** What the loop can do without. Each is off unless the operator asks for it. */
export interface Extras {
  /** The review App's approval counts toward branch rules, and it can resolve threads. */
  countApprovals: boolean;
  /** The orchestrator App can merge, and open a revert. */
  allowMerge: boolean;
  /** The dev App can push a change to `.github/workflows/`. */
  allowWorkflowEdits: boolean;
}

export const NO_EXTRAS: Extras = { countApprovals: false, allowMerge: false, allowWorkflowEdits: false };

export function permissionsOf(role: Role, extras: Extras): Permissions {
  const metadata = { metadata: 'read' } as const;
  switch (role) {
    case 'dev': {
      const push = extras.allowWorkflowEdits ? JOBS.push.permissions : { contents: JOBS.push.permissions.contents };
      return { ...metadata, ...JOBS.discuss.permissions, ...push };
    }
    case 'review':
      return { ...metadata, ...JOBS.review.permissions, ...(!extras.countApprovals && { contents: 'read' }) };
    case 'orchestrator':
      return {
        ...metadata,
        ...JOBS.track.permissions,
        ...JOBS['run-ci'].permissions,
        ...(extras.allowMerge && JOBS.merge.permissions),
      };
  }
}

export type Granted = Partial<Record<string, string>>;

/** Each as `name: level`. */
export function lacking(needed: Granted, granted: Granted): string[] {
  return Object.entries(needed)
    .filter(([name, level]) => !granted[name] || (level === 'write' && granted[name] === 'read'))
    .map((entry) => entry.join(': '));
}
