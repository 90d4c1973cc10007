// Carries a container's connections to its broker. A worker starts this with `exec`, and is the HTTP/2 server on its stdio.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { connect } from 'node:http2';
import { createServer, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { required } from './folders.js';

const WINDOW = 1024 * 1024;
const RECLAIM_MS = 200;

const shared = required(process.env, 'DROVER_BROKER_SOCKET');
const own = `${shared}.${randomUUID()}`;

const session = connect('http://broker', {
  createConnection: () => Duplex.from({ readable: process.stdin, writable: process.stdout }),
  settings: { initialWindowSize: WINDOW },
});
session.on('connect', () => session.setLocalWindowSize(4 * WINDOW));
session.on('error', leave).on('close', leave);
process.stdin.on('end', leave);

await once(createServer({ allowHalfOpen: true }, carry).listen({ path: own, writableAll: true }), 'listening');
// The newest worker's relay gets the connections. When that one leaves, an older one takes them back.
claim();
setInterval(() => {
  if (!existsSync(shared)) claim();
}, RECLAIM_MS);

function claim(): void {
  symlinkSync(own, `${own}.link`);
  renameSync(`${own}.link`, shared);
}

function carry(client: Socket): void {
  const stream = session.request({ ':method': 'CONNECT', ':authority': 'broker' });
  stream.on('error', () => client.destroy());
  client.on('error', () => stream.destroy());
  client.pipe(stream).pipe(client);
  stream.on('close', () => client.end(() => client.destroy()));
  client.on('close', () => stream.end(() => stream.destroy()));
}

function leave(): void {
  rmSync(own, { force: true });
  process.exit();
}
