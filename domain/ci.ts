import { fingerprint } from './fingerprint.js';
import { REVIEW_CHECK, sameName } from './labels.js';

/** A check run or a commit status. Ids grow with time within each source. */
export interface Check {
  source: 'run' | 'status';
  id: number;
  name: string;
  state: 'pending' | 'passed' | 'failed';
  app: number | null;
  /** The Actions run that it is a job of. */
  run: ActionsRun | null;
  summary: string;
}

export interface ActionsRun {
  id: number;
  workflow: number;
  attempt: number;
  finished: boolean;
}

export interface RequiredCheck {
  name: string;
  /** Only this App's result counts. */
  app: number | null;
}

export interface CiFacts {
  sha: string;
  checks: Check[];
  runs: ActionsRun[];
  required: RequiredCheck[];
  conflicted: boolean;
}

export type Failure = Pick<Check, 'source' | 'id' | 'name' | 'run'>;

export type Ci = { sha: string } & (
  | { kind: 'not-requested' | 'conflicted' }
  | { kind: 'unreadable'; why: string }
  | { kind: 'pending'; waitingFor: string[]; failing: Failure[] }
  | { kind: 'red'; failing: Failure[] }
  // Unless the checks are `required` ones, a slow check may be yet to appear. `mark` changes when one does.
  | { kind: 'green'; required: boolean; mark: string }
);

const MAX_NAMED = 20;

export function judgeCi({ sha, checks, runs, required: rules, conflicted }: CiFacts): Ci {
  if (conflicted) return { sha, kind: 'conflicted' };
  const required = withoutReview(rules);
  const judged = judgedChecks(checks, required);
  const missing = required.filter((rule) => !judged.some((check) => satisfies(check, rule)));
  const unfinished = runs.some((run) => !run.finished);
  if (judged.length === 0 && !unfinished) return { sha, kind: 'not-requested' };

  const failing = judged
    .filter(({ state }) => state === 'failed')
    .slice(0, MAX_NAMED)
    .map(({ source, id, name, run }) => ({ source, id, name, run }));
  // A job cannot be rerun until the whole of its run has ended.
  if (failing.length > 0 && failing.every(({ run }) => run?.finished ?? true)) return { sha, kind: 'red', failing };

  const waitingFor = [...judged.filter(({ state }) => state === 'pending'), ...missing].map(({ name }) => name);
  if (waitingFor.length > 0 || failing.length > 0 || (required.length === 0 && unfinished)) {
    return { sha, kind: 'pending', waitingFor: waitingFor.slice(0, MAX_NAMED), failing };
  }
  const mark = fingerprint(judged.map(({ source, id }) => `${source}${id}`).join());
  return { sha, kind: 'green', required: required.length > 0, mark };
}

/** The newest result of each name. Two workflows may each have a job called `test`, and neither replaces the other. */
export function judgedChecks(checks: Check[], rules: RequiredCheck[]): Check[] {
  const required = withoutReview(rules);
  const counted = withoutReview(checks)
    .filter((check) => required.length === 0 || required.some((rule) => satisfies(check, rule)))
    .sort((a, b) => a.id - b.id);
  const key = ({ source, name, run }: Check): string => `${source} ${run?.workflow ?? ''} ${name.toLowerCase()}`;
  return [...new Map(counted.map((check) => [key(check), check])).values()];
}

/** Drover's own check reports the review, so CI can neither wait for it nor be judged by it. */
export function withoutReview<Named extends { name: string }>(all: Named[]): Named[] {
  return all.filter(({ name }) => !sameName(name, REVIEW_CHECK));
}

function satisfies(check: Check, rule: RequiredCheck): boolean {
  return sameName(check.name, rule.name) && (rule.app === null || check.app === null || check.app === rule.app);
}
