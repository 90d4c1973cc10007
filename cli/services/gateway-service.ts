import { Counter, Registry } from 'prom-client';
import { createGateway } from '../../webhook-gateway/gateway.js';
import { SettingsError } from '../settings/settings-error.js';
import type { Settings } from '../settings/settings.js';
import type { Monitored } from './health.js';
import { listen, type Listening } from './listen.js';
import { createLog } from './log.js';
import { lazyTemporal, pingTemporal } from './temporal-client.js';

/** `url` is where GitHub should post. */
export type GatewayService = Listening & Monitored;

/** It starts without Temporal, and answers 503 until Temporal is there. */
export async function startGatewayService(settings: Settings): Promise<GatewayService> {
  const { secret } = settings.webhook;
  if (!secret) throw new SettingsError('The gateway needs DROVER_WEBHOOK_SECRET, the secret of the webhook on GitHub.');
  const log = createLog(settings);
  const metrics = new Registry();
  const deliveries = new Counter({
    name: 'drover_webhook_deliveries_total',
    help: 'Webhook deliveries, by the status of the answer.',
    labelNames: ['status'],
    registers: [metrics],
  });

  const temporal = lazyTemporal(settings);
  const app = createGateway({ secret, temporal, log, onAnswer: (status) => deliveries.inc({ status }) });
  const server = await listen(app, settings.webhook, 'DROVER_WEBHOOK_PORT or DROVER_WEBHOOK_HOST');
  return {
    url: `${server.url}/webhook`,
    metrics,
    check: () => pingTemporal(temporal),
    stop: () => server.stop().then(() => temporal.connection.close()),
  };
}
