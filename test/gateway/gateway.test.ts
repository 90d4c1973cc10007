import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { expect, onTestFinished } from 'vitest';
import { startGatewayService } from '../../cli/services/gateway-service.js';
import { readSettings } from '../../cli/settings/settings.js';
import { like, scenarios } from '../support/scenarios.js';

const test = scenarios();

const SECRET = 'a secret';
const sign = (body: string, secret = SECRET) => `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
const labelled = (name: string, id = 1) =>
  JSON.stringify({
    action: 'labeled',
    label: { name },
    issue: { number: 7 },
    repository: { id, full_name: 'acme/élan' },
  });

async function gatewayTo(TEMPORAL_ADDRESS: string) {
  const env = { TEMPORAL_ADDRESS, DROVER_WEBHOOK_SECRET: SECRET, DROVER_WEBHOOK_PORT: '0', DROVER_LOG_LEVEL: 'silent' };
  const gateway = await startGatewayService(readSettings(env, tmpdir()));
  onTestFinished(() => gateway.stop());
  return async (body: string, headers: Record<string, string> = {}) => {
    const usual = { 'x-github-event': 'issues', 'x-hub-signature-256': sign(body) };
    const reply = await fetch(gateway.url, { method: 'POST', body, headers: { ...usual, ...headers } });
    return [reply.status, (await reply.json()).message];
  };
}

const OUTAGES = { 'is silent': (socket: Socket) => socket.resume(), 'hangs up': (socket: Socket) => socket.destroy() };

/** Something at Temporal's address that is not Temporal. */
async function brokenTemporal(onConnection = OUTAGES['is silent']) {
  const server = createServer(onConnection);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test('it answers 2xx once the history holds the signal, which carries no text', async ({ stack, repo }) => {
  const post = await gatewayTo(stack.temporal.address);
  const bodies = [labelled('Agent:Ready', repo.id), `payload=${encodeURIComponent(labelled('big-ok', repo.id))}`];
  for (const body of bodies) expect(await post(body)).toEqual([202, `Passed on to issue-${repo.id}-7.`]);

  const events = (await stack.temporal.histories(`issue-${repo.id}-7`)).flat();
  const signals = events.flatMap((event) => event.workflowExecutionSignaledEventAttributes ?? []);
  expect([signals.at(-1).signalName, String(signals.at(-1).input.payloads[0].data)]).toEqual(['wake', '{}']);
});

test('a bad delivery is refused, and an ignored one answered, with no call to Temporal', async () => {
  const post = await gatewayTo(await brokenTemporal());
  const body = labelled('agent:ready');
  for (const signature of ['', 'sha256=', sign(body, 'another'), sign(`${body} `), sign(body).slice(0, -2)])
    expect(await post(body, { 'x-hub-signature-256': signature })).toEqual([401, like('DROVER_WEBHOOK_SECRET')]);

  expect(await post('{"action": ')).toEqual([400, like('not JSON')]);
  expect(await post('{"issue": {"number": "7"}}')).toEqual([400, like('shape')]);
  expect(await post(body, { 'x-github-event': '' })).toEqual([400, like('X-GitHub-Event')]);
  expect(await post(body.padEnd(25 * 1024 * 1024 + 1))).toEqual([413, like('25 MB')]);

  expect(await post(labelled('bug').padEnd(25_000_000))).toEqual([200, 'Ignored.']);
  expect(await post(labelled('agent:planning'))).toEqual([200, 'Ignored.']);
  expect(await post('{}', { 'x-github-event': 'star' })).toEqual([200, 'Ignored.']);
});

test.for(Object.keys(OUTAGES))('it answers 503 within 8 s when Temporal %s', async (outage) => {
  const post = await gatewayTo(await brokenTemporal(OUTAGES[outage]));
  const start = performance.now();
  // The client waits a random time between its tries, so one delivery could be lucky.
  const answers = await Promise.all(Array.from({ length: 20 }, () => post(labelled('agent:ready'))));
  expect(answers).toEqual(answers.map(() => [503, like('next sweep')]));
  expect(performance.now() - start).toBeLessThan(8000);
});
