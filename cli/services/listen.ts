import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { SECOND } from '../../domain/duration.js';
import { SettingsError } from '../settings/settings-error.js';

export interface Listening {
  url: string;
  /** Lets the requests in hand finish. */
  stop(): Promise<void>;
}

const GRACE = 8 * SECOND;

/** `setting` is the one to change if the port is taken. */
export async function listen(
  app: RequestListener,
  at: { host: string; port: number },
  setting: string,
): Promise<Listening> {
  // Longer than a proxy's idle time, so that we never close a connection that it is about to use.
  const server = createServer({ keepAliveTimeout: 75 * SECOND }, app);
  await once(server.listen(at.port, at.host), 'listening').catch((cause: unknown) => {
    const { code, message } = cause as NodeJS.ErrnoException;
    const why = code === 'EADDRINUSE' ? 'the port is in use' : message;
    throw new SettingsError(`Cannot listen on ${at.host}:${at.port}: ${why}. Change ${setting}.`, { cause });
  });
  const host = at.host.includes(':') ? `[${at.host}]` : at.host;
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      const cut = setTimeout(() => server.closeAllConnections(), GRACE);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(idle);
      clearTimeout(cut);
    },
  };
}
