import { SECOND } from '../../domain/duration.js';
import type { Work } from '../work.js';

/** GitHub works out conflicts in the background, and sends no event when it is done. */
const MERGEABILITY = 30 * SECOND;

/** A phase with nothing to do but listen. It is `decide` that ends it. */
export function waitingFor(what: string): (work: Work) => Promise<void> {
  return (work) => {
    const { look, state } = work;
    const unsure = look.pull?.open === true && !look.pull.mergeKnown && state.approval !== null;
    return work.wait(what, unsure ? Date.now() + MERGEABILITY : undefined);
  };
}
