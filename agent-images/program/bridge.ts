// Agents and package managers speak TCP, and the broker listens on a Unix socket.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 100;

/** Returns the broker's address inside the sandbox. */
export async function bridgeToBroker(socketPath: string, port = 0): Promise<URL> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => void forward(client, socketPath));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

/** The socket is away while a worker restarts. The client then sees a slow answer, not a refusal. */
async function forward(client: Socket, socketPath: string): Promise<void> {
  client.on('error', () => client.destroy());
  while (!client.destroyed) {
    const broker = connect({ path: socketPath, allowHalfOpen: true });
    try {
      await once(broker, 'connect');
    } catch {
      await sleep(RETRY_MS);
      continue;
    }
    splice(client, broker);
    return;
  }
}

function splice(client: Socket, broker: Socket): void {
  if (client.destroyed) broker.destroy();
  broker.on('error', () => client.destroy());
  client.on('close', () => broker.destroy());
  client.pipe(broker).pipe(client);
}
