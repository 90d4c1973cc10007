// The one path of every run: claim a host, take a lease, run, and put the outcome on the record.
import { ActivityFailure, CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { RunRequest } from '../activities/prepare-run.js';
import { MINUTE } from '../domain/duration.js';
import { leaseOf, objectionTo, secondChance, wantOf } from '../domain/rules/lease.js';
import { openChange } from '../domain/rules/mode.js';
import { lostOutcome, purposeOf, recordRun, type RunOutcome } from '../domain/rules/run-outcome.js';
import type { Lease, RunKind } from '../domain/run-record.js';
import { reasons, waits } from '../domain/wording/reasons.js';
import { causeOf, inSandbox, onHost } from './calls.js';
import { claimHost, HOST_LOST, whileHostAnswers } from './hosts.js';
import { Stop, type Work } from './work.js';

/** The repository calls when a subject's turn comes. This is in case that call is lost. */
export const ASK_AGAIN = 15 * MINUTE;

export interface Ran {
  lease: Lease;
  outcome: RunOutcome;
}

export async function run(work: Work, kind: RunKind): Promise<Ran> {
  for (;;) {
    // A lease that is already there belongs to a run that outlived an earlier history, and the host adopts it.
    const lease = work.state.run ?? (await takeLease(work, kind));
    const outcome = await perform(work, lease);
    if (!outcome) continue;

    work.state = recordRun(work.state, lease, outcome);
    const again = secondChance(work.state, outcome.ending, work.look.pace);
    if (!again) return { lease, outcome };
    work.explain(again.why);
    const until = Date.now() + again.afterMs;
    do await work.wait('another try', until);
    while (Date.now() < until);
  }
}

async function takeLease(work: Work, kind: RunKind): Promise<Lease> {
  const check = (): void => {
    const objection = objectionTo(work.state, work.look, kind);
    if (objection) throw new Stop(objection.name, objection.why, objection.cause);
  };
  check();
  const host = await claimHost(work);
  await work.publisher.obtain(
    () => (check(), wantOf(work.state, work.look, kind)),
    (why) => (work.explain(why, true), work.wait('a turn', Date.now() + ASK_AGAIN)),
  );
  const lease = leaseOf(work.state, work.look, { kind, host, now: Date.now(), life: workflowInfo().runId });
  work.state = { ...work.state, serial: work.state.serial + 1, host, run: lease, waiting: null };
  return lease;
}

/** Null if the run did not start, because GitHub had moved on. */
async function perform(work: Work, lease: Lease): Promise<RunOutcome | null> {
  // The marker names the run before it starts, so that even a loss of Temporal's data cannot have it paid for twice.
  await work.show();
  const { pace, policy } = work.look;
  const { timeout } = policy.agents[lease.kind === 'repro' ? 'respond' : lease.kind];
  const summary = `Agent: ${lease.kind}${lease.round > 0 ? `, round ${lease.round}` : ''}`;
  const request = requestFor(work, lease);
  const scope = new CancellationScope();
  const running = scope.run(() =>
    whileHostAnswers(work, lease.host, () => inSandbox(summary, pace, lease.host, timeout).runAgent(request)),
  );
  const reply = await work.during(running).finally(() => scope.cancel());
  work.outdateLook();
  if (reply === HOST_LOST) return lostOutcome(lease, waits.hostLost(pace.hostTimeoutMs), Date.now());
  if (!('notStarted' in reply)) return reply;

  work.state = { ...work.state, run: null };
  const why = reply.notStarted;
  if (why.kind === 'too-large') throw new Stop('needs-human', reasons.diffTooLarge(why.bytes, why.limit));
  await work.catchUp();
  return null;
}

function requestFor({ state }: Work, lease: Lease): RunRequest {
  const { subject, phase, text, kept, findings, plan, rejection, join } = state;
  return {
    subject,
    change: openChange(state),
    lease,
    textHash: text.hash,
    kept: kept[purposeOf(state)] ?? null,
    findings,
    plan: plan?.body ?? null,
    mention: phase.name === 'responding' ? phase.mention : null,
    rejection,
    repros: join?.repros ?? null,
  };
}

/** Ends the live run. What it spent is recorded, and what it made is kept. */
export async function stopRun(work: Work, lease: Lease): Promise<void> {
  const { pace } = work.look;
  const lost = (why: string): RunOutcome => lostOutcome(lease, why, Date.now());
  const outcome = await CancellationScope.nonCancellable(() =>
    whileHostAnswers(work, lease.host, () => onHost('Stop the run', pace, lease.host).stopRun(lease)),
  ).then(
    (reply) => (reply === HOST_LOST ? lost(waits.hostLost(pace.hostTimeoutMs)) : reply),
    (error: unknown) => {
      if (error instanceof ActivityFailure) return lost(causeOf(error));
      throw error;
    },
  );
  work.state = outcome ? recordRun(work.state, lease, outcome) : { ...work.state, run: null };
}
