import { LRUCache } from 'lru-cache';
import type { RequiredCheck } from '../../domain/ci.js';
import { SECOND } from '../../domain/duration.js';
import { unless } from './errors.js';
import type { Api } from './github.js';

export interface Rules {
  required: RequiredCheck[];
  signedCommits: boolean;
}

/** What rulesets and classic protection ask of a branch, taken together. */
export class BranchRules {
  private readonly recent = new LRUCache<string, Rules, () => Promise<Rules>>({
    max: 10_000,
    ttl: 10 * SECOND,
    fetchMethod: (_, __, { context: read }) => read(),
  });

  of(api: Api, branch: string): Promise<Rules> {
    return this.recent.forceFetch(`${api.repo.id} ${branch}`, { context: () => readRules(api, branch) });
  }
}

export interface ClassicRule {
  requiredApprovingReviewCount: number | null;
  requiresCodeOwnerReviews: boolean;
  requiresConversationResolution: boolean;
  requiresLinearHistory: boolean;
  requiresSignatures: boolean;
}

const CLASSIC_RULE = `query ($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) { ref(qualifiedName: $ref) { refUpdateRule {
    requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution requiresLinearHistory requiresSignatures
  } } }
}`;

/** REST shows classic protection, but for its checks, only to an admin. Null where there is none, or it is hidden. */
export async function readClassicRule({ octokit, at }: Api, branch: string): Promise<ClassicRule | null> {
  type Reply = { repository: { ref: { refUpdateRule: ClassicRule | null } | null } };
  const reply = await unless([403], octokit.graphql<Reply>(CLASSIC_RULE, { ...at, ref: `refs/heads/${branch}` }));
  return reply?.repository.ref?.refUpdateRule ?? null;
}

async function readRules(api: Api, branch: string): Promise<Rules> {
  const { octokit, at } = api;
  // A private repository on the free plan answers 403 here, which means that it has no rules.
  const [rules, classic] = await Promise.all([
    unless(
      [403, 404],
      octokit.paginate('GET /repos/{owner}/{repo}/rules/branches/{branch}', { ...at, branch, per_page: 100 }),
    ),
    unless([404], octokit.request('GET /repos/{owner}/{repo}/branches/{branch}', { ...at, branch })),
  ]);
  const fromRulesets = (rules ?? []).flatMap((rule) =>
    rule.type === 'required_status_checks' ? (rule.parameters?.required_status_checks ?? []) : [],
  );
  const protection = classic?.data.protection;
  const { checks = [], contexts = [] } = protection?.required_status_checks ?? {};
  const app = (id: number | bigint | null | undefined): number | null => (id && id > 0 ? Number(id) : null);
  return {
    required: [
      ...fromRulesets.map(({ context, integration_id }) => ({ name: context, app: app(integration_id) })),
      ...contexts.map((name) => ({ name, app: app(checks.find(({ context }) => context === name)?.app_id) })),
    ],
    signedCommits:
      rules?.some(({ type }) => type === 'required_signatures') === true ||
      (protection?.enabled === true && (await readClassicRule(api, branch))?.requiresSignatures === true),
  };
}
