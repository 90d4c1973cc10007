import { condition, defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';

/** The least that a signal can cost before an activity runs. */
export async function bareWorkflow() {
  let woken = false;
  setHandler(defineSignal('wake'), () => void (woken = true));
  await condition(() => woken);
  return proxyActivities({ startToCloseTimeout: '1m' }).now();
}
