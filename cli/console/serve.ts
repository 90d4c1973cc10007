import { print } from '../render/output.js';
import { startHealth } from '../services/health.js';
import { catchInterruption } from '../services/interruption.js';
import { createLog } from '../services/log.js';
import { loadSettings } from '../settings/settings.js';
import { startConsole } from './server.js';

/** The console as a process of its own. Its address goes to standard output, since it may hold the token. */
export async function serveConsole(): Promise<void> {
  const settings = loadSettings();
  const running = await startConsole(settings);
  const { asked } = catchInterruption();
  try {
    const health = await startHealth(settings, [running]);
    print(running.url);
    createLog(settings).info({ health: health?.url }, 'console ready');
    await asked;
  } finally {
    await running.close();
  }
}
