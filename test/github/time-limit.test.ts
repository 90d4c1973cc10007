import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { withTimeLimit } from '../../activities/time-limit.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test('a time limit outlives a garbage collection', async () => {
  const reason = withTimeLimit(200, new AbortController().signal, async (limit) => {
    await delay(1);
    collectGarbage();
    if (!limit.aborted) await once(limit, 'abort');
    return limit.reason;
  });

  expect(await reason).toMatchObject({ name: 'TimeoutError' });
});

test('a time limit does not keep its caller in memory once the work is done', async () => {
  const caller = new WeakRef({});
  await new AsyncLocalStorage().run(caller.deref(), () => withTimeLimit(600_000, undefined, () => delay(1)));

  await expect.poll(() => (collectGarbage(), caller.deref())).toBeUndefined();
});
