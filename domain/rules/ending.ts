import type { Look } from '../look.js';
import { isResting, type State } from '../state.js';
import { watchEnd } from './merge.js';
import { isSupervised } from './supervise.js';

/** Whether the workflow can end. A later event starts a new one, from the status comment. */
export function isOver(state: State, look: Look): boolean {
  const { phase } = state;
  if (phase.name === 'merged') return !look.open && state.mergeWatch === null && watchEnd(state, look) === null;
  if (phase.name === 'idle' && state.serial === 0 && state.fired.length === 0) return !isSupervised(state, look);
  return !look.open && (phase.name === 'idle' || isResting(phase));
}
