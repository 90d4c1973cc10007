// `/healthz`, `/readyz` and `/metrics`, on a port of their own, because the webhook's is public.
import express from 'express';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { Settings } from '../settings/settings.js';
import { listen, type Listening } from './listen.js';

export interface Monitored {
  metrics: Registry;
  /** Rejects if the service cannot do its job now. */
  check(): Promise<void>;
}

/** Null when no port is set. */
export async function startHealth({ health }: Settings, services: Monitored[]): Promise<Listening | null> {
  const { host, port } = health;
  if (port === undefined) return null;
  const metrics = Registry.merge(services.map((service) => service.metrics));
  collectDefaultMetrics({ register: metrics });

  const app = express()
    .disable('x-powered-by')
    .get('/healthz', (_, response) => void response.json({ message: 'Alive.' }))
    .get('/readyz', async (_, response) => {
      await Promise.all(services.map((service) => service.check())).then(
        () => response.json({ message: 'Ready.' }),
        (error: unknown) => response.status(503).json({ message: (error as Error).message }),
      );
    })
    .get('/metrics', async (_, response) => void response.type(metrics.contentType).send(await metrics.metrics()));
  return listen(app, { host, port }, 'DROVER_HEALTH_PORT');
}
