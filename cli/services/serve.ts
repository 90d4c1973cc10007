// One role to a process. Each loads only its own code: the gateway never holds a GitHub client.
import { loadSettings } from '../settings/settings.js';
import { startHealth } from './health.js';
import { catchInterruption } from './interruption.js';
import { createLog } from './log.js';

export async function serveWorker(): Promise<void> {
  const settings = loadSettings();
  const { startWorkerService } = await import('./worker-service.js');
  const worker = await startWorkerService(settings);
  const { asked } = catchInterruption();
  try {
    const health = await startHealth(settings, [worker]);
    createLog(settings).info({ role: settings.role, health: health?.url }, 'worker ready');
    await Promise.race([asked, worker.ended]);
  } finally {
    await worker.stop();
  }
}

export async function serveGateway(): Promise<void> {
  const settings = loadSettings();
  const { startGatewayService } = await import('./gateway-service.js');
  const gateway = await startGatewayService(settings);
  const { asked } = catchInterruption();
  try {
    const health = await startHealth(settings, [gateway]);
    createLog(settings).info({ url: gateway.url, health: health?.url }, 'gateway ready');
    await asked;
  } finally {
    await gateway.stop();
  }
}
