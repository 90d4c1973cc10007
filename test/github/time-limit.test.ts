import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { timeLimit } from '../../activities/time-limit.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test('a time limit outlives a garbage collection', async () => {
  const limit = timeLimit(200, new AbortController().signal);
  await delay(1);
  collectGarbage();
  await expect.poll(() => limit.reason?.name, { timeout: 10_000 }).toBe('TimeoutError');
});
