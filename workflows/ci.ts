// Follows CI on one commit. Its deadlines are times, not timers, so it can be left and taken up again at any look.
import { MINUTE, SECOND } from '../domain/duration.js';
import { type CiResult, type CiStep, red, weighCi } from '../domain/rules/ci-wait.js';
import { drivesCi } from '../domain/rules/mode.js';
import type { CiWatch, State } from '../domain/state.js';
import { write } from './calls.js';
import type { Work } from './work.js';

/** In case a check's event is lost. */
const BACKSTOP = 5 * MINUTE;

/** Waits until CI decides, or its time is up. */
export async function awaitCi(work: Work): Promise<CiResult> {
  for (;;) {
    if (work.lookIsDue) await work.lookAgain();
    const step = await followCi(work);
    if (step.do === 'finish') return step.result;
    // A conflict keeps CI from starting, and GitHub sends no event when it has found one.
    const backstop = work.look.pull?.mergeKnown === false ? 30 * SECOND : BACKSTOP;
    await work.wait(step.what, work.look.at + Math.min(step.ms, backstop));
  }
}

/** Weighs CI as the last look saw it, and reruns failed jobs if the policy allows. */
export async function followCi(work: Work): Promise<Exclude<CiStep, { do: 'rerun' }>> {
  const { state, look } = work;
  const watch = state.mergeWatch ?? state.join?.ci;
  if (!watch || look.ci?.sha !== watch.sha)
    return { do: 'wait', ms: 2 * SECOND, what: 'GitHub to catch up', watch: null };
  const rules = { ...look.policy.ci, ...(!drivesCi(state, look) && { reruns: 0 }) };
  const step = weighCi(watch, look.ci, rules, look.at);
  if (step.do === 'finish') return step;
  if (step.do === 'wait') {
    work.state = withWatch(state, step.watch ?? watch);
    return step;
  }

  const started = await write('Rerun the failed jobs', look.pace).rerunCi(state.subject.repo, step.failing);
  work.state = withWatch(work.state, started ? step.watch : { ...watch, reruns: rules.reruns });
  return started ? followCi(work) : { do: 'finish', result: red(step.failing) };
}

function withWatch(state: State, watch: CiWatch): State {
  if (state.mergeWatch) return { ...state, mergeWatch: watch };
  return { ...state, join: state.join && { ...state.join, ci: watch } };
}
