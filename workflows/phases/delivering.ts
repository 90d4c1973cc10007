import { actionOf, type Proposal } from '../../domain/proposal.js';
import { afterDelivery, afterLostCommits, type Delivery, hold } from '../../domain/rules/delivery.js';
import { gate } from '../../domain/rules/gates.js';
import { openChange } from '../../domain/rules/mode.js';
import type { PhaseOf } from '../../domain/state.js';
import { reasons } from '../../domain/wording/reasons.js';
import { onHost, write } from '../calls.js';
import { HOST_LOST, whileHostAnswers } from '../hosts.js';
import { Stop, type Work } from '../work.js';

export async function delivering(work: Work): Promise<void> {
  const { proposal } = work.state.phase as PhaseOf<'delivering'>;
  requirePolicy(work);
  const ruling = gate(proposal, work.look);
  if (ruling.kind === 'refuse') throw new Stop('failed', ruling.why);
  if (ruling.kind === 'hold') {
    work.state = hold(work.state, work.look, proposal, ruling.hold);
    return;
  }
  const delivery = await perform(work, proposal);
  work.state =
    delivery === HOST_LOST
      ? afterLostCommits(work.state, proposal)
      : afterDelivery(work.state, { ...work.look, at: Date.now() }, proposal, delivery);
}

/** A policy with a mistake may have meant `prepare`, or a tighter gate, so nothing is published under the defaults. */
export function requirePolicy({ look }: Work): void {
  if (look.policyProblem) throw new Stop('failed', reasons.policy(look.policyProblem));
}

async function perform(work: Work, proposal: Proposal): Promise<Delivery | typeof HOST_LOST> {
  const { subject, askedBy, host } = work.state;
  const { pace } = work.look;
  const request = { subject, change: openChange(work.state), proposal, askedBy };
  if (!actionOf(proposal.actions, 'push_changes')) {
    return write(proposal.phase === 'plan' ? 'Post the plan' : 'Post the answer', pace).deliver(request);
  }
  work.outdateLook();
  if (host === null) return HOST_LOST;
  return whileHostAnswers(work, host, () => onHost('Push the change', pace, host).deliverCommits(request));
}
