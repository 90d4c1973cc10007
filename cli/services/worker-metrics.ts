import { Gauge, Registry } from 'prom-client';
import type { Clients, HostClients } from '../../activities/clients.js';

export function workerMetrics(_: Clients | null, host: HostClients | null): Registry {
  const metrics = new Registry();
  if (host) {
    new Gauge({
      name: 'drover_live_runs',
      help: 'Runs that hold a sandbox on this host.',
      labelNames: ['repository', 'phase'],
      registers: [metrics],
      async collect() {
        const runs = await host.sandbox.list();
        this.reset();
        for (const { labels } of runs) this.inc({ repository: labels.repository ?? '', phase: labels.phase ?? '' });
      },
    });
  }
  return metrics;
}
