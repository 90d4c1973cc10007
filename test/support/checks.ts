import { REVIEW_CHECK } from '../../domain/labels.js';
import type { Repo } from './repo.js';

/** One commit's checks. Each is the only job of an Actions run, so it has a log and can be rerun. */
export class Checks {
  constructor(
    private readonly repo: Repo,
    readonly sha: string,
  ) {}

  /** Drover's own check, whether it is a check run or a commit status. */
  get review() {
    const run = this.newest(REVIEW_CHECK);
    if (run) return { id: run.id, state: run.conclusion ?? 'pending', title: run.output.title };
    const status = this.repo.state.statuses.findLast(
      ({ sha, context }) => sha === this.sha && context === REVIEW_CHECK,
    );
    return status && { id: status.id, state: status.state, title: status.description };
  }

  async start(name: string) {
    this.running(name);
  }

  pass(name: string, log = 'All passed.') {
    return this.finish(name, 'success', log);
  }

  fail(name: string, log = 'A test failed.') {
    return this.finish(name, 'failure', log);
  }

  /** Finishes the job, and starts it first if it is not running. */
  async finish(name: string, conclusion: 'success' | 'failure' | 'cancelled' | 'skipped' | 'timed_out', log = '') {
    this.repo.stack.hub.actions.finishJob(this.running(name), name, { conclusion, log });
  }

  /** Waits until someone has rerun the job. */
  async rerun(name: string) {
    await this.repo.until(`a rerun of ${name}`, () => {
      const check = this.newest(name);
      return check?.job && check.job.attempt > 1 && check.status !== 'completed';
    });
  }

  private newest(name: string) {
    return this.repo.state.checkRuns.findLast((run) => run.suite.sha === this.sha && run.name === name);
  }

  private running(name: string) {
    const check = this.newest(name);
    if (check?.job && check.status !== 'completed') return check.job.run;
    return this.repo.stack.hub.actions.startRun(this.repo.handle, { sha: this.sha, name, jobs: [name] });
  }
}
