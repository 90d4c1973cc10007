import type { Look, PullLook } from '../look.js';
import { type Fate, isSettled, type State } from '../state.js';
import { reasons } from '../wording/reasons.js';
import { mergingKey } from './merge.js';
import { isAuthor, isSupervisors } from './mode.js';
import { obey } from './orders.js';
import { resume } from './resume.js';
import { supervise } from './supervise.js';
import { cancel, enter, newAttempt, newJoin, watchOf, withEyes, withHead } from './transitions.js';

type Rule = (state: State, look: Look) => State | null;

/** In order of rank: merged outranks closed, and a person's order outranks what Drover would do by itself. */
const RULES: Rule[] = [merged, closed, relabelled, obey, headMoved, mentioned, resume, supervise];

/**
 * What the outside world means for the loop: the next state, or null to carry on with the phase.
 * Each rule's result no longer matches that rule, so asking again and again comes to an end.
 */
export function decide(state: State, look: Look): State | null {
  for (const rule of RULES) {
    const next = rule(state, look);
    if (next) return next;
  }
  return null;
}

/** The state once no rule has more to say. It is the same object if none had anything. */
export function decideAll(state: State, look: Look): State {
  let current = state;
  for (let next = decide(current, look); next; next = decide(current, look)) current = next;
  return current;
}

function ourPull({ change }: State, { pull }: Look): PullLook | null {
  return pull && pull.number === change?.number ? pull : null;
}

function withFate(state: State, fate: Fate): State {
  return { ...state, fates: [...state.fates.filter(({ pull }) => pull !== fate.pull), fate] };
}

function merged(state: State, look: Look): State | null {
  const pull = ourPull(state, look);
  if (!pull?.merge || state.fates.some((fate) => fate.pull === pull.number && fate.how !== 'closed')) return null;
  const ours = state.fired.includes(mergingKey(pull.head));
  const byPerson = state.othersPushed || pull.head !== state.pushed ? 'merged-after-commits' : 'merged-as-is';
  const fate: Fate = { pull: pull.number, ...pull.merge, how: ours ? 'auto-merged' : byPerson, aftermath: null };
  const mergeWatch = ours ? watchOf(pull.merge.commit, look.at) : null;
  return enter({ ...withFate(state, fate), mergeWatch, suspended: [], remarks: {} }, { name: 'merged' });
}

function closed(state: State, look: Look): State | null {
  const pull = ourPull(state, look);
  const { phase } = state;
  if (pull && !pull.open && !pull.merge) {
    const fate: Fate = { pull: pull.number, at: look.at, how: 'closed', lastComment: pull.lastComment };
    const stopped =
      phase.name === 'idle' ? state : cancel({ ...state, approval: null }, reasons.pullClosed(pull.number));
    return { ...withFate(stopped, fate), change: null, join: null, findings: [], feedback: [], othersPushed: false };
  }
  return look.open || isSettled(phase) ? null : cancel(state, reasons.issueClosed);
}

function relabelled(state: State, look: Look): State | null {
  const start = look.start?.byWriter ? look.start : null;
  // Drover watches its own merge to the end before it takes anything else on.
  if (!look.open || state.mergeWatch || (start?.id ?? null) === state.startEvent) return null;
  if (start) {
    // What was ordered before the label was about other work.
    const orders = state.orders.filter(({ type, origin }) => type === 'note' || !origin || origin.at >= start.at);
    return newAttempt({ ...state, orders, startEvent: start.id }, look, start.by);
  }
  const unlabelled = { ...state, startEvent: null };
  return state.phase.name === 'merged' ? unlabelled : cancel(unlabelled, reasons.labelRemoved(state.subject.kind));
}

function headMoved(state: State, look: Look): State | null {
  const pull = ourPull(state, look);
  if (!pull?.open || pull.head === state.change?.head) return null;
  const moved = withHead(state, pull.head);
  switch (state.phase.name) {
    // An author's work is merged onto the new head when it is delivered, so the run goes on.
    case 'planning':
    case 'executing':
    case 'responding':
    case 'delivering':
    case 'idle':
    case 'queued':
    case 'held':
    case 'cancelled':
    case 'merged':
      return moved;
    case 'reviewing':
      return state.join && isSupervisors(state.join)
        ? enter(moved, { name: 'idle' })
        : newJoin(moved, state.join?.origin ?? 'loop', look.at);
    default:
      return isAuthor(state)
        ? enter(newJoin(moved, 'loop', look.at), { name: 'awaiting-green' })
        : enter(moved, { name: 'idle' });
  }
}

/** A mention waits for the run, delivery or merge that is under way, and then goes before anything else. */
function mentioned(state: State, look: Look): State | null {
  const [mention, ...mentions] = state.mentions;
  const { phase } = state;
  const busy =
    state.run !== null || state.mergeWatch !== null || ['responding', 'delivering', 'merging'].includes(phase.name);
  if (!mention || busy || !look.open) return null;
  const suspended = [...state.suspended, phase];
  const taken = { ...withEyes(state, [mention.nodeId]), mentions, suspended, serial: state.serial + 1 };
  return enter(taken, { name: 'responding', mention });
}
