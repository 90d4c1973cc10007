export const ROLES = ['dev', 'review', 'orchestrator'] as const;
export type Role = (typeof ROLES)[number];

export type Permissions = Record<string, 'read' | 'write'>;

/** Who does each job, and the most that its token may hold. A token gets as much of this as the App was granted. */
export const JOBS = {
  track: {
    role: 'orchestrator',
    permissions: {
      issues: 'write',
      pull_requests: 'write',
      checks: 'write',
      contents: 'read',
      statuses: 'read',
      actions: 'read',
    },
  },
  'run-ci': { role: 'orchestrator', permissions: { actions: 'write' } },
  merge: { role: 'orchestrator', permissions: { contents: 'write', pull_requests: 'write' } },
  discuss: { role: 'dev', permissions: { issues: 'write', pull_requests: 'write', contents: 'read' } },
  push: { role: 'dev', permissions: { contents: 'write', workflows: 'write' } },
  // An approval counts toward branch rules, and a thread can be resolved, only with `contents: write`.
  review: { role: 'review', permissions: { pull_requests: 'write', contents: 'write' } },
} as const satisfies Record<string, { role: Role; permissions: Permissions }>;

export type Job = keyof typeof JOBS;
