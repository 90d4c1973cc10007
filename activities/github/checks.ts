import type { ActionsRun, Check, Failure } from '../../domain/ci.js';
import { sameName } from '../../domain/labels.js';
import { unless } from './errors.js';
import type { Api } from './github.js';

const PASSING = ['success', 'neutral', 'skipped'];

/**
 * Check suites are left out on purpose: an App that never reports leaves its suite queued for ever. Actions runs cost a
 * request, and are left out once every result under a `required` name is a pass, since they could then change nothing.
 */
export async function readChecks(
  { octokit, at }: Api,
  sha: string,
  required: string[] = [],
): Promise<{ checks: Check[]; runs: ActionsRun[] }> {
  const page = { ...at, per_page: 100 };
  const [checkRuns, statuses] = await Promise.all([
    octokit.paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ...page, ref: sha }),
    octokit.paginate('GET /repos/{owner}/{repo}/commits/{ref}/statuses', { ...page, ref: sha }),
  ]);
  const hasPassed = (name: string): boolean => {
    const results = checkRuns.filter((run) => sameName(run.name, name));
    return results.length > 0 && results.every(({ conclusion }) => PASSING.includes(conclusion ?? ''));
  };
  const workflowRuns =
    required.length > 0 && required.every(hasPassed)
      ? []
      : await octokit.paginate('GET /repos/{owner}/{repo}/actions/runs', { ...page, head_sha: sha });
  const toRun = ({ id, workflow_id, run_attempt, status }: (typeof workflowRuns)[number]): ActionsRun => ({
    id: Number(id),
    workflow: workflow_id,
    attempt: run_attempt ?? 1,
    finished: status === 'completed',
  });
  const runOfSuite = new Map(workflowRuns.map((run) => [Number(run.check_suite_id), toRun(run)]));

  const checks: Check[] = [
    ...checkRuns.map(({ id, name, status, conclusion, app, check_suite, output }): Check => ({
      source: 'run',
      id: Number(id),
      name,
      state: status !== 'completed' ? 'pending' : PASSING.includes(conclusion ?? '') ? 'passed' : 'failed',
      app: app?.id ?? null,
      run: runOfSuite.get(Number(check_suite?.id)) ?? null,
      summary: [output.title, output.summary, output.text].filter(Boolean).join('\n'),
    })),
    ...statuses.map(({ id, context, state, description }): Check => ({
      source: 'status',
      id,
      name: context,
      state: state === 'pending' ? 'pending' : state === 'success' ? 'passed' : 'failed',
      app: null,
      run: null,
      summary: description ?? '',
    })),
    // A workflow that GitHub could not start has no jobs, and would otherwise go unseen.
    ...workflowRuns
      .filter(({ conclusion }) => conclusion === 'startup_failure')
      .map(({ id, name, path }): Check => ({
        source: 'run',
        id: Number(id),
        name: name ?? path,
        state: 'failed',
        app: null,
        run: null,
        summary: `GitHub could not start the workflow ${path}.`,
      })),
  ];
  return { checks, runs: workflowRuns.map(toRun) };
}

/** An Actions job's log, or else what the check says of itself. */
export async function readLog({ octokit, at }: Api, check: Check): Promise<string> {
  if (!check.run) return check.summary;
  const route = 'GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs';
  const reply = await unless([403, 404, 410], octokit.request(route, { ...at, job_id: check.id }));
  const data: unknown = reply?.data;
  return (
    (data instanceof ArrayBuffer ? new TextDecoder().decode(data) : typeof data === 'string' ? data : '') ||
    check.summary
  );
}

/** A run whose attempt has moved on was rerun already. False if GitHub will not rerun them. */
export async function rerunFailedJobs({ octokit, at }: Api, failing: Failure[]): Promise<boolean> {
  const runs = new Map(failing.flatMap(({ run }) => (run ? [[run.id, run.attempt]] : [])));
  const rerun = async (): Promise<void> => {
    for (const [run_id, attempt] of runs) {
      const { data } = await octokit.request('GET /repos/{owner}/{repo}/actions/runs/{run_id}', { ...at, run_id });
      if ((data.run_attempt ?? 1) > attempt) continue;
      await octokit.request('POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs', { ...at, run_id });
    }
  };
  return (await unless([403, 404, 422], rerun())) !== null;
}

export async function dispatchOnce({ octokit, at }: Api, workflow: string, branch: string, sha: string): Promise<void> {
  const workflow_id = workflow.slice(workflow.lastIndexOf('/') + 1);
  const runs = await octokit.paginate('GET /repos/{owner}/{repo}/actions/runs', {
    ...at,
    head_sha: sha,
    per_page: 100,
  });
  if (
    runs.some(({ event, path }) => event === 'workflow_dispatch' && path.replace(/@.*/, '').endsWith(`/${workflow_id}`))
  )
    return;
  await octokit.request('POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches', {
    ...at,
    workflow_id,
    ref: branch,
  });
}
