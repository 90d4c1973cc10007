import type { z } from 'zod';
import { stringify } from 'yaml';
import type { policySchema } from '../../domain/policy.js';
import { RUN_PHASES } from '../../domain/run-spec.js';
import { agentCommand } from './agent-model.js';

export type PolicyInput = z.input<typeof policySchema>;

export const POLICY_FILE = '.github/drover.yml';

/** The test's policy, over one with scripted agents and CI that is believed at once. */
export function policyText(tag: string, policy: PolicyInput = {}) {
  const scripted = { runtime: 'command', command: agentCommand(tag) };
  return stringify({
    ...policy,
    ci: { settleFor: '0s', reruns: 0, ...policy.ci },
    agents: Object.fromEntries(RUN_PHASES.map((phase) => [phase, { ...scripted, ...policy.agents?.[phase] }])),
  });
}
