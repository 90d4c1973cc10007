import { actionOf } from '../domain/proposal.js';
import { drivesCi } from '../domain/rules/mode.js';
import { openFindings, verdictOf } from '../domain/rules/review-contract.js';
import { proposalOf } from '../domain/rules/run-outcome.js';
import { enter, withJoin } from '../domain/rules/transitions.js';
import type { Join } from '../domain/state.js';
import { endingReason, reasons } from '../domain/wording/reasons.js';
import { write } from './calls.js';
import { followCi } from './ci.js';
import { run } from './run.js';
import { Stop, type Work } from './work.js';

/** One try at a verdict, while CI goes on beside it. The verdict is left in the join. */
export async function review(work: Work, join: Join): Promise<void> {
  work.afterLook = () => followCi(work);
  try {
    await followCi(work);
    const repros = join.origin === 'recheck' && openFindings(work.state.findings).some(({ repro }) => repro);
    await (repros && join.repros === null ? rerunRepros(work) : askReviewer(work, join));
  } catch (error) {
    if (error instanceof Stop && drivesCi(work.state, work.look)) {
      await write('Mark the review as failed', work.look.pace).showReviewError(work.look.repo, join.head);
    }
    throw error;
  } finally {
    work.afterLook = null;
  }
}

async function rerunRepros(work: Work): Promise<void> {
  const { lease, outcome } = await run(work, 'repro');
  const report = actionOf(outcome.actions, 'post_plan')?.body;
  work.state = withJoin(work.state, { repros: report ?? endingReason(lease, outcome.ending, outcome.durationMs) });
}

async function askReviewer(work: Work, join: Join): Promise<void> {
  const { lease, outcome } = await run(work, 'review');
  const { state } = work;
  const proposal = proposalOf(state, lease, outcome);
  const verdict = verdictOf(proposal, state.findings, state.serial);
  if (actionOf(proposal.actions, 'escalate')) work.state = enter(state, { name: 'delivering', proposal });
  else if (verdict) work.state = withJoin(state, { verdict });
  else if (join.failures === 0) work.state = withJoin(state, { failures: 1 });
  else throw new Stop('needs-human', reasons.noVerdict(endingReason(lease, outcome.ending, outcome.durationMs)));
}
