// What Drover takes from GitHub's rate limit.
import { setTimeout as delay } from 'node:timers/promises';
import { Repo } from '../support/repo.js';
import { type Figure, INSTANT, medians, onStack, requestsFromNow } from './measure.js';

export function requests(): Promise<Figure> {
  return onStack({}, async (stack) => {
    const repo = await Repo.create(stack, INSTANT);
    const { all, ...kinds } = await medians(5, async () => {
      const seen = requestsFromNow(stack);
      await repo.writer.getApproved();
      await repo.settled();
      const count = (kind: string) => seen().filter((request) => request.kind === kind).length;
      return { all: seen().length, rest: count('rest'), graphql: count('graphql'), git: count('git') };
    });
    return { value: all, target: 50, ...kinds };
  });
}

export function idle(): Promise<Figure> {
  return onStack({ events: 'polling' }, async (stack) => {
    const repo = await Repo.create(stack, INSTANT);
    await repo.writer.getApproved();
    for (let count = 1; count < 100; count++) await repo.writer.openIssue();

    async function nextSweep() {
      const last = (await repo.workflow.status()).sweep.at;
      await repo.workflow.status(({ sweep }) => sweep.at !== last);
    }
    // A sweep looks a few seconds back, so the last change takes that long to become old news.
    for (let count = 0; count < 6; count++) await nextSweep();

    const { counted, sent } = await medians(5, async () => {
      const seen = requestsFromNow(stack);
      await nextSweep();
      return { counted: seen().filter(({ status }) => status !== 304).length, sent: seen().length };
    });
    return { value: counted, target: 0, holds: sent > 0, sent };
  });
}

/** Longer than the longest pause that a workflow makes for a burst. */
const AFTER_A_BURST_MS = 6000;

export function noise(): Promise<Figure> {
  return onStack({}, async (stack) => {
    const repo = await Repo.create(stack, INSTANT);
    const { reads, runs } = await medians(3, async () => {
      const { issue, pr } = await repo.writer.getApproved();
      await repo.settled();
      const seen = requestsFromNow(stack);
      for (let count = 0; count < 200; count++)
        await repo.writer.api(`POST /statuses/${pr.head}`, { context: `shard-${count % 50}`, state: 'success' });
      await delay(AFTER_A_BURST_MS);
      await repo.settled();
      return { reads: seen().filter(({ write }) => !write).length, runs: (await issue.status()).runs.length - 3 };
    });
    return { value: reads, target: 20, holds: runs === 0, runs };
  });
}
