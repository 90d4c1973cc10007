// The join: one head's review and its CI. If the head moves, the loop interrupts this and starts on the new one.
import type { CiResult } from '../../domain/rules/ci-wait.js';
import { hold } from '../../domain/rules/delivery.js';
import { needsApproval } from '../../domain/rules/gates.js';
import { afterDraft, afterJoin, afterRedCi, afterRedPush, publicationOf, rejoin } from '../../domain/rules/join.js';
import { drivesCi, isAuthor, isSupervisors, modeOf } from '../../domain/rules/mode.js';
import { enter, withJoin } from '../../domain/rules/transitions.js';
import type { Change, Join, Verdict } from '../../domain/state.js';
import { waits } from '../../domain/wording/reasons.js';
import { write } from '../calls.js';
import { awaitCi } from '../ci.js';
import { review } from '../review.js';
import type { Work } from '../work.js';
import { requirePolicy } from './delivering.js';

export async function reviewing(work: Work): Promise<void> {
  const { join, change } = work.state;
  if (!join || !change) {
    work.state = rejoin(work.state, work.look);
    return;
  }
  await begin(work, join, change);
  if (!join.verdict) return firstVerdict(work, join);

  const { verdict } = join;
  requirePolicy(work);
  if (isSupervisors(join) && !verdict.proposal.approved && (await stagedAsDraft(work, change, verdict))) return;
  if (needsApproval(verdict.proposal, work.look)) {
    work.state = hold(work.state, work.look, verdict.proposal, { kind: 'approval' });
    return;
  }
  await publish(work, join, verdict, await awaitCi(work));
}

/** A person's push is reviewed once its CI is green. While it is red, it is theirs to mend. */
export async function awaitingGreen(work: Work): Promise<void> {
  const { join, change } = work.state;
  if (join && change) {
    await begin(work, join, change);
    work.explain(waits.personsCi(change.head));
    if ((await awaitCi(work)).kind === 'red') {
      work.state = afterRedPush(work.state, change.head, modeOf(work.look, true) === 'prepare');
      return work.wait('a green push');
    }
  }
  work.state = enter(work.state, { name: 'reviewing' });
}

async function begin(work: Work, join: Join, change: Change): Promise<void> {
  if (join.begun || !drivesCi(work.state, work.look)) return;
  const { repo, policy, pace, ci } = work.look;
  const request = ci?.kind === 'green' || work.state.requestedCi === change.head ? null : policy.ci.request;
  await write('Mark the review as pending', pace).beginJoin(repo, change, request);
  work.state = withJoin({ ...work.state, requestedCi: change.head }, { begun: true });
}

async function firstVerdict(work: Work, join: Join): Promise<void> {
  if (work.look.policy.review.start === 'after-green' && !isSupervisors(join) && !work.state.run) {
    const ci = await awaitCi(work);
    if ((ci.kind === 'red' || ci.kind === 'conflicted') && isAuthor(work.state) && join.origin === 'loop') {
      work.state = afterRedCi(work.state, work.look, ci);
      return;
    }
  }
  await review(work, join);
}

async function stagedAsDraft(work: Work, change: Change, verdict: Verdict): Promise<boolean> {
  if (!work.look.stagesDrafts) return false;
  const staged = await write('Stage a draft review', work.look.pace).stageDraft(work.state.subject, change, verdict);
  if (staged === 'outdated') await work.catchUp();
  if (staged === 'staged') work.state = afterDraft(work.state, verdict);
  return staged !== 'not-ours';
}

async function publish(work: Work, join: Join, verdict: Verdict, ci: CiResult): Promise<void> {
  const { state, look } = work;
  // The wait for CI may have been long, and the mode or the policy may have changed during it.
  if (look.policyProblem || needsApproval(verdict.proposal, look)) return;
  const publication = publicationOf(state, join, verdict, ci, look);
  const summary = `Publish the review: ${verdict.kind}, CI ${ci.kind}`;
  const reply = publication && (await write(summary, look.pace).publishReview(state.subject, publication));
  if (!publication || !reply || 'outdated' in reply) return work.catchUp();
  work.state =
    'refused' in reply
      ? hold(work.state, look, verdict.proposal, { kind: 'refused', why: reply.refused })
      : afterJoin(work.state, look, publication, reply);
}
