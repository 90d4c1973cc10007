import { afterBreakage, afterCleanWatch, pauseMerging, watchEnd, withAftermath } from '../../domain/rules/merge.js';
import { withFired, withRemark } from '../../domain/rules/transitions.js';
import type { Change } from '../../domain/state.js';
import { revertLines } from '../../domain/wording/pull-request.js';
import { read, write } from '../calls.js';
import { awaitCi } from '../ci.js';
import type { Work } from '../work.js';

/** Watches what a merge does: to CI on the base branch if the merge was Drover's, and then for a revert or a report. */
export async function merged(work: Work): Promise<void> {
  const { subject, change, mergeWatch, fates } = work.state;
  if (change && mergeWatch) return watchMergeCommit(work, change, mergeWatch.sha);

  const fate = fates.at(-1);
  const until = watchEnd(work.state, work.look);
  if (!fate || until === null) return work.wait('the issue to close');
  const aftermath = await read('Look for a revert', work.look.pace).readAftermath(subject, fate.pull, fate.at);
  const ended = Date.now() >= until || aftermath?.kind === 'reverted';
  work.state = withAftermath(work.state, aftermath, ended);
  if (!ended) await work.wait('what comes after the merge', until);
}

async function watchMergeCommit(work: Work, change: Change, commit: string): Promise<void> {
  const { subject } = work.state;
  const { pace } = work.look;
  if (!work.state.fired.includes(`finished:${commit}`)) {
    await write('Label the merge, and close the issue', pace).finishMerge(subject, change.number, work.look.open);
    work.state = withFired(work.state, `finished:${commit}`);
  }

  const ci = await awaitCi(work);
  if (ci.kind !== 'red') {
    work.state = afterCleanWatch(work.state, ci);
  } else if (await read('Read CI before the merge', pace).wasRedBefore(subject, commit)) {
    work.state = withRemark({ ...work.state, mergeWatch: null }, 'merge', revertLines.redBefore);
  } else {
    // The pause is in force before the lane is given up, and whatever becomes of the revert.
    const why = revertLines.broke(change.number, commit, ci.failing);
    work.state = pauseMerging(work.state, why, Date.now());
    await work.show();
    const revert = await write('Propose a revert', pace).proposeRevert(subject, change, why);
    work.state = afterBreakage(work.state, work.look, why, revert);
  }
}
