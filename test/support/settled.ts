import type { WorkflowExecutionDescription } from '@temporalio/client';
import type { Repo } from './repo.js';

/** A timer shorter than this is a pause within a step. A longer one waits for the outside. */
const SHORT_TIMER_MS = 3000;

export async function settled(repo: Repo) {
  let last: string | null = null;
  // Workflows signal each other, so one quiet look at each is not enough: two looks must find the same histories.
  const look = async () => {
    const previous = last;
    last = await quietMark(repo);
    return last !== null && last === previous && !(await pausing(repo));
  };
  await repo.until('everything to settle', look, { everyMs: 200 });
}

/** Null while anything is under way. */
async function quietMark(repo: Repo) {
  if (repo.deliveries.some(({ status }) => status === 'pending')) return null;
  const workflows = await Promise.all(repo.workflowIds.map((id) => repo.stack.temporal.describe(id)));
  const polls = repo.stack.events === 'polling';
  const marks = workflows.map((workflow, index) => {
    if (workflow?.status.name !== 'RUNNING') return 'none';
    // A repository that polls is never still. Its subjects are.
    if (polls && index === 0) return 'polling';
    return isBusy(repo, workflow) ? null : `${workflow.runId}:${workflow.historyLength}`;
  });
  return marks.includes(null) ? null : [repo.deliveries.length, ...marks].join();
}

function isBusy(repo: Repo, { raw, workflowId }: WorkflowExecutionDescription) {
  const held = repo.briefs.some(({ act, number }) => !act && workflowId.endsWith(`-${repo.id}-${number}`));
  const activities = (raw.pendingActivities ?? []).filter((it) => !(held && it.activityType?.name === 'runAgent'));
  return Boolean(raw.pendingWorkflowTask) || activities.length > 0;
}

async function pausing(repo: Repo) {
  for (const id of repo.workflowIds.slice(repo.stack.events === 'polling' ? 1 : 0)) {
    if ((await repo.stack.temporal.describe(id))?.status.name !== 'RUNNING') continue;
    const { events } = await repo.stack.temporal.client.workflow.getHandle(id).fetchHistory();
    const timers = new Map<unknown, number>();
    for (const event of events ?? []) {
      const { timerId, startToFireTimeout } = event.timerStartedEventAttributes ?? {};
      if (timerId) timers.set(timerId, Number(startToFireTimeout?.seconds ?? 0) * 1000);
      timers.delete((event.timerFiredEventAttributes ?? event.timerCanceledEventAttributes)?.timerId);
    }
    if ([...timers.values()].some((ms) => ms < SHORT_TIMER_MS)) return true;
  }
  return false;
}
