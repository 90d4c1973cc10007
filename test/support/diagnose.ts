// What a test prints when a wait runs out.
import type { Repo } from './repo.js';

const LOG_LINES = 25;

export async function diagnose(repo: Repo) {
  const { workers, gateway } = repo.stack;
  const others = repo.stack.repos.filter((other) => other !== repo).map(({ id }) => `-${id}`);
  const log = [gateway, ...workers].flatMap((service) =>
    service.log
      .filter((line) => !others.some((other) => line.includes(other)))
      .slice(-LOG_LINES)
      .map((line) => `${service.role}: ${line.slice(0, 900)}`),
  );
  const refused = repo.requests.filter(({ status, actor }) => actor && status >= 400 && status !== 404).slice(-5);
  const undelivered = repo.deliveries.filter(({ status }) => typeof status === 'string' || status >= 300).slice(-5);
  return [
    `Runs: ${repo.briefs.map(({ name, act }) => (act ? name : `${name} (held)`)).join(', ')}`,
    ...repo.state.issues.map(({ number, state }) => `#${number} is ${state}: ${repo.issue(number).labels.join(', ')}`),
    ...refused.map(({ actor, method, path, status }) => `GitHub answered ${status} to ${actor}: ${method} ${path}`),
    ...undelivered.map(({ event, action, status }) => `Delivery of ${event}.${action}: ${status}`),
    ...(
      await Promise.all(repo.workflowIds.map((id) => describe(repo, id).catch((error) => [`${id}: ${error}`])))
    ).flat(),
    ...log,
  ].join('\n');
}

async function describe({ stack: { temporal } }: Repo, id: string) {
  const workflow = await temporal.describe(id);
  if (!workflow) return [];
  const handle = temporal.client.workflow.getHandle(id);
  const status = await temporal.client.withDeadline(Date.now() + 5000, () => handle.query('status')).catch(String);
  const events = (await handle.fetchHistory()).events ?? [];
  const activities = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType?.name ?? []);
  const failures = events.flatMap(
    (event) =>
      (
        event.workflowTaskFailedEventAttributes ??
        event.workflowExecutionFailedEventAttributes ??
        event.activityTaskFailedEventAttributes
      )?.failure ?? [],
  );
  return [
    `${id} is ${workflow.status.name}, after ${events.length} events`,
    `  status: ${JSON.stringify(status).slice(0, 4000)}`,
    `  last activities: ${activities.slice(-20).join(', ')}`,
    ...(workflow.raw.pendingActivities ?? []).map(
      ({ activityType, attempt, lastFailure }) =>
        `  pending: ${activityType?.name}, try ${attempt}${lastFailure ? `, after ${failureText(lastFailure)}` : ''}`,
    ),
    ...failures.slice(-3).map((failure) => `  failed: ${failureText(failure)}`),
  ];
}

function failureText({ message, stackTrace }: { message?: string | null; stackTrace?: string | null }) {
  return [message, ...(stackTrace ?? '').split('\n').slice(1, 5)].join('\n');
}
