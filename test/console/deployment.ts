// A copy of deploy/compose, with .env filled in as an operator would.
import { randomUUID } from 'node:crypto';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../activities/package-file.js';

export const REQUIRED = {
  POSTGRES_PASSWORD: 'the-database-password',
  DROVER_CONSOLE_TOKEN: 'the-token-of-the-console',
  DROVER_WEBHOOK_SECRET: 'the-webhook-secret',
  DOCKER_GID: '999',
};

export async function deployment(settings: Record<string, string>) {
  const folder = await mkdtemp(join(tmpdir(), 'drover-compose-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const source = packageFile('deploy/compose');
  await cp(source, folder, { recursive: true, filter: (file) => !/\/\.env$|\.pem$/.test(file) });
  const lines = Object.entries(settings).map(([name, value]) => `${name}='${value}'\n`);
  await writeFile(join(folder, '.env'), (await readFile(join(folder, '.env.example'), 'utf8')) + lines.join(''));

  // A name of its own, so that `down` can never reach a real deployment on the same engine.
  const project = `drover-test-${randomUUID().slice(0, 8)}`;
  const { PATH, DOCKER_HOST } = process.env;
  const run = execa({ cwd: folder, extendEnv: false, env: { PATH, DOCKER_HOST } });
  const compose = async (...args: string[]) => (await run('docker-compose', ['-p', project, ...args])).stdout;
  return { folder, compose };
}
