import { afterRefusedMerge, mergingKey } from '../../domain/rules/merge.js';
import { withFired } from '../../domain/rules/transitions.js';
import { write } from '../calls.js';
import { ASK_AGAIN } from '../run.js';
import type { Work } from '../work.js';

/** Takes the repository's one merge lane, and merges the agreed commit. The next look finds it merged. */
export async function merging(work: Work): Promise<void> {
  await work.publisher.obtain(
    () => ({ kind: 'merge' }),
    (why) => (work.explain(why), work.wait('the merge lane', Date.now() + ASK_AGAIN)),
  );
  const { subject, change } = work.state;
  if (!change) return work.catchUp();
  // Written down first, so that after any crash the merge is known to be Drover's, and is watched.
  work.state = withFired({ ...work.state, waiting: null }, mergingKey(change.head));
  await work.show();

  work.outdateLook();
  const reply = await write(`Merge #${change.number}`, work.look.pace).merge(subject, change);
  // Only the look that shows the merge ends this. A second try would be refused, and the merge taken for a person's.
  while (reply === 'merged') await work.catchUp();
  work.state = afterRefusedMerge(work.state, work.look, reply);
  if (reply === 'outdated') await work.catchUp();
}
