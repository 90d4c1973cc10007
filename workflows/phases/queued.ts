import { admit } from '../../domain/rules/start.js';
import { ASK_AGAIN } from '../run.js';
import type { Work } from '../work.js';

export async function queued(work: Work): Promise<void> {
  const next = admit(work.state, work.look);
  if (!('wait' in next)) {
    work.state = next;
    return;
  }
  work.explain(next.wait, true);
  // A blocker in another repository closes without a word to this one.
  await work.wait('the blockers to close', Date.now() + ASK_AGAIN);
}
