// The activities, by the task queue that they run on.
import { beginJoin, rerunCi, showReviewError } from './begin-join.js';
import { report, wakeOwners } from './coordinate.js';
import { deliver, deliverCommits } from './deliver.js';
import { firstLook, look } from './look.js';
import { finishMerge, merge, proposeRevert, readAftermath, wasRedBefore } from './merge.js';
import { publishReview } from './publish-review.js';
import { publishStatus } from './publish-status.js';
import { claimHost, runAgent, stopRun } from './run-agent.js';
import { stageDraft } from './stage-draft.js';
import { findEarlierWork, sweep } from './sweep.js';

export const sharedActivities = {
  firstLook,
  look,
  report,
  publishStatus,
  deliver,
  beginJoin,
  rerunCi,
  publishReview,
  showReviewError,
  stageDraft,
  merge,
  finishMerge,
  wasRedBefore,
  proposeRevert,
  readAftermath,
  sweep,
  findEarlierWork,
  wakeOwners,
};

/** These have a queue apart from the runs, so that pushing or stopping never waits behind one. */
export const hostActivities = { claimHost, stopRun, deliverCommits };

export const runActivities = { runAgent };

/** Activities as a workflow calls them: the worker supplies the first parameter. */
export type Bound<Group> = {
  [Name in keyof Group]: Group[Name] extends (clients: never, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};

export type SharedActivities = Bound<typeof sharedActivities>;
export type HostActivities = Bound<typeof hostActivities>;
export type RunActivities = Bound<typeof runActivities>;
