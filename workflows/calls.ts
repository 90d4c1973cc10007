// How workflows call activities. Each call takes the line that Temporal's Web UI shows for it.
import { ActivityFailure, type ActivityOptions, proxyActivities, TimeoutFailure } from '@temporalio/workflow';
import type { HostActivities, RunActivities, SharedActivities } from '../activities/index.js';
import { HOUR, MINUTE, SECOND } from '../domain/duration.js';
import type { Pace } from '../domain/look.js';
import { QUEUES } from './messages.js';

/** Until a look has brought the operator's own. */
const FIRST_PACE: Pace = { heartbeatMs: 10 * SECOND, hostTimeoutMs: 5 * MINUTE, providerWaitMs: MINUTE };

function options(summary: string, pace: Pace, more: Partial<ActivityOptions>): ActivityOptions {
  return {
    summary,
    startToCloseTimeout: 10 * MINUTE,
    heartbeatTimeout: pace.heartbeatMs,
    // Rides out about four hours of trouble. After that the failure is reported.
    retry: { initialInterval: SECOND, maximumInterval: 5 * MINUTE, maximumAttempts: 60 },
    // A write that has begun is seen to its end, so that the state knows of it.
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    ...more,
  };
}

export function write(summary: string, pace = FIRST_PACE): SharedActivities {
  return proxyActivities<SharedActivities>(options(summary, pace, {}));
}

/** For activities that change nothing, and so can be walked away from. */
export function read(summary: string, pace = FIRST_PACE, more: Partial<ActivityOptions> = {}): SharedActivities {
  return proxyActivities<SharedActivities>(options(summary, pace, { cancellationType: 'TRY_CANCEL', ...more }));
}

/** On one host, or on whichever answers. */
export function onHost(summary: string, pace: Pace, host: string | null): HostActivities {
  const taskQueue = host === null ? QUEUES.claims : QUEUES.host(host);
  const more = { taskQueue, scheduleToStartTimeout: pace.hostTimeoutMs, startToCloseTimeout: HOUR };
  return proxyActivities<HostActivities>(options(summary, pace, more));
}

/** The sandbox keeps the run's own deadline. The spare hours are for building an image and for `setup`. */
export function inSandbox(summary: string, pace: Pace, host: string, timeoutMs: number): RunActivities {
  return proxyActivities<RunActivities>(
    options(summary, pace, {
      taskQueue: QUEUES.runs(host),
      scheduleToStartTimeout: pace.hostTimeoutMs,
      startToCloseTimeout: timeoutMs + 3 * HOUR,
      cancellationType: 'TRY_CANCEL',
    }),
  );
}

export function nobodyAnswered(error: unknown): boolean {
  const cause = error instanceof ActivityFailure && error.cause;
  return cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START';
}

export function causeOf(failure: ActivityFailure): string {
  return failure.cause?.message ?? failure.message;
}
