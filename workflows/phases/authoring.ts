import { propose } from '../../domain/rules/delivery.js';
import { proposalOf, purposeOf } from '../../domain/rules/run-outcome.js';
import { takeUpFeedback } from '../../domain/rules/transitions.js';
import { endingReason, reasons } from '../../domain/wording/reasons.js';
import { run } from '../run.js';
import { Stop, type Work } from '../work.js';

export function planning(work: Work): Promise<void> {
  return askAgent(work, 'plan');
}

export function executing(work: Work): Promise<void> {
  work.state = takeUpFeedback(work.state);
  return askAgent(work, 'execute');
}

export function responding(work: Work): Promise<void> {
  return askAgent(work, 'respond');
}

async function askAgent(work: Work, kind: 'plan' | 'execute' | 'respond'): Promise<void> {
  const { lease, outcome } = await run(work, kind);
  const { state, look } = work;
  if (outcome.ending.kind !== 'completed') {
    const what = endingReason(lease, outcome.ending, outcome.durationMs);
    throw new Stop('failed', reasons.runFailed(what, purposeOf(state) in state.kept));
  }
  work.state = propose(state, look, proposalOf(state, lease, outcome));
}
