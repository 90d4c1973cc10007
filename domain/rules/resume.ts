import type { Look } from '../look.js';
import type { PhaseOf, Rest, State } from '../state.js';
import { reasons } from '../wording/reasons.js';
import { gate, isStale } from './gates.js';
import { refusedKey } from './merge.js';
import { isAuthor, isTextVouchedFor, modeOf } from './mode.js';
import {
  enter,
  needHuman,
  newAttempt,
  nextRound,
  roundKey,
  roundLimit,
  watchOf,
  withoutApproval,
} from './transitions.js';

/** What wakes a phase that only waits. */
export function resume(state: State, look: Look): State | null {
  const { phase } = state;
  if (!look.open) return null;
  switch (phase.name) {
    case 'planning':
      // A blocker was added while the issue waited for a slot.
      return state.waiting?.queued && look.obstacles?.blockers.open.length ? enter(state, { name: 'queued' }) : null;
    case 'held':
      return fromHeld(state, look, phase);
    case 'unverified':
      return lateCi(state, look, ['green', 'red', 'conflicted']) ?? feedback(state, look);
    case 'approved':
      return lateCi(state, look, ['red', 'conflicted']) ?? feedback(state, look) ?? autoMerge(state, look);
    case 'merging':
      return lateCi(state, look, ['red', 'conflicted']) ?? feedback(state, look) ?? mergeCalledOff(state, look);
    case 'awaiting-green':
      return feedback(state, look);
    case 'failed':
    case 'needs-human':
      return fromRest(state, look, phase);
    default:
      return null;
  }
}

function fromHeld(state: State, look: Look, { proposal, hold }: PhaseOf<'held'>): State | null {
  if (hold.kind === 'size' || hold.kind === 'protected') {
    const ruling = gate(proposal, look);
    const lifted = look.policyProblem === null && (ruling.kind !== 'hold' || ruling.hold.kind !== hold.kind);
    return lifted ? enter(state, { name: 'delivering', proposal }) : null;
  }
  if (!isStale(proposal, look)) return null;
  const dropped = { ...state, join: state.join?.verdict?.proposal.id === proposal.id ? null : state.join };
  const supervisorGoesOn = !proposal.requested && !isAuthor(state) && proposal.basis.head !== look.pull?.head;
  return supervisorGoesOn ? enter(dropped, { name: 'idle' }) : needHuman(dropped, look, reasons.stale(proposal.id));
}

/** The verdict stands, and the join weighs it against CI's new answer. */
function lateCi(state: State, { ci, at }: Look, kinds: string[]): State | null {
  const { join } = state;
  if (!join || ci?.sha !== join.head || !kinds.includes(ci.kind)) return null;
  const standing = ci.kind === 'green' ? state : withoutApproval(state);
  const watch = { ...watchOf(join.head, at), reruns: join.ci.reruns };
  return enter({ ...standing, join: { ...join, ci: watch } }, { name: 'reviewing' });
}

function feedback(state: State, look: Look): State | null {
  return state.feedback.length > 0 && state.change && isAuthor(state) ? nextRound(state, look) : null;
}

function wantsMerge({ subject, approval }: State, look: Look): boolean {
  const optedIn = look.policy.merge.auto && subject.kind === 'issue' && modeOf(look, true) === 'auto';
  const agreed = approval?.verified === true && approval.head === look.pull?.head && look.ci?.kind === 'green';
  return optedIn && agreed;
}

function autoMerge(state: State, look: Look): State | null {
  return wantsMerge(state, look) && !state.fired.includes(refusedKey(look)) ? enter(state, { name: 'merging' }) : null;
}

function mergeCalledOff(state: State, look: Look): State | null {
  return wantsMerge(state, look) ? null : enter(state, { name: 'approved' });
}

function fromRest(state: State, look: Look, { name, cause, resume: again }: Rest): State | null {
  if (again && cause === 'question' && state.replied) {
    return enter({ ...state, suspended: again.name === 'responding' ? [{ name: 'idle' }] : [] }, again);
  }
  if (cause === 'protected-paths' && (look.labels.safetyOk || look.obstacles?.protectedPaths.length === 0)) {
    return enter(state, { name: 'queued' });
  }
  if (name === 'failed' && state.startEvent !== null && state.subject.kind === 'issue') {
    const edited = state.text.changedAtRest && isTextVouchedFor(state, look);
    if (edited || (cause !== 'cap' && state.blockers.completedAtRest)) return newAttempt(state, look, null);
  }
  // Feedback that a failed round already had does not start another: only what was said since.
  const saidSince = state.feedback.some(({ id }) => !state.fired.includes(roundKey(id)));
  return saidSince && state.round < roundLimit(state, look) ? feedback(state, look) : null;
}
