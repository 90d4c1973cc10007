import { createHmac } from 'node:crypto';
import { Agent, request } from 'node:http';
import pLimit from 'p-limit';
import { subjectStart, wakeWorkflow } from '../../workflows/messages.js';
import type { Stack } from '../support/stack.js';
import { type Figure, medians, onStack, percentile, timed } from './measure.js';

const CONNECTIONS = 32;
const ISSUES = 250;
const BURST = 5000;

/** The latency of each of `count` calls, spread over the issues. */
const burst = (count: number, call: (number: number) => Promise<unknown>) =>
  pLimit(CONNECTIONS).map(Array.from({ length: count }), (_, index) => timed(() => call(1 + (index % ISSUES))));

export function ack(): Promise<Figure> {
  return onStack({}, async (stack) => {
    // With no worker, nothing competes for the cores, and every signal stays in its history to be counted.
    await stack.worker.stop();
    const agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS });
    let repository = 0;
    const throughGateway = (count: number, id = ++repository) => {
      // Signing is GitHub's work, so it is done before the clock starts.
      const deliveries = Array.from({ length: ISSUES }, (_, index) => deliveryOf(stack, agent, id, index + 1));
      return burst(count, (number) => deliveries[number - 1]());
    };
    const bare = (count: number, id = ++repository) =>
      burst(count, (number) => {
        const subject = { repo: { id, name: 'acme/project' }, kind: 'issue', number };
        return wakeWorkflow(stack.temporal.client, subjectStart(subject), {}, true);
      });

    const { p99Ms, floorMs } = await medians(5, async () => ({
      floorMs: percentile(await bare(1000), 0.99),
      p99Ms: percentile(await throughGateway(1000), 0.99),
    }));
    await throughGateway(BURST);
    agent.destroy();

    let lost = BURST;
    for (let number = 1; number <= ISSUES; number++) {
      const events = (await stack.temporal.histories(`issue-${repository}-${number}`)).flat();
      lost -= events.filter((event) => event.workflowExecutionSignaledEventAttributes).length;
    }
    return { value: p99Ms / floorMs, target: 1.3, holds: lost === 0, p99Ms, floorMs, lost };
  });
}

function deliveryOf({ env }: Stack, agent: Agent, id: number, number: number) {
  const body = JSON.stringify({
    action: 'labeled',
    label: { name: 'agent:ready' },
    repository: { id, full_name: 'acme/project' },
    // About the size of a real delivery.
    issue: { number, body: 'Some words. '.repeat(700) },
  });
  const signature = createHmac('sha256', env.DROVER_WEBHOOK_SECRET).update(body).digest('hex');
  const headers = { 'x-github-event': 'issues', 'x-hub-signature-256': `sha256=${signature}` };
  return () =>
    new Promise((resolve, reject) => {
      const options = { host: '127.0.0.1', port: env.DROVER_WEBHOOK_PORT, method: 'POST', agent, headers };
      request(options, (response) => response.resume().on('end', resolve))
        .on('error', reject)
        .end(body);
    });
}
