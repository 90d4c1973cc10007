// What can be known of the deployment without pulling an image.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../activities/package-file.js';
import { deployment, REQUIRED } from './deployment.js';

interface Service {
  image: string;
  restart: string;
  healthcheck?: object;
  environment?: Record<string, string>;
  ports?: { host_ip?: string }[];
  volumes?: { type: string; source?: string; target: string }[];
}

const OBSERVABILITY = packageFile('deploy/compose/observability');

async function servicesOf(settings: Record<string, string>) {
  const { compose } = await deployment({ ...REQUIRED, ...settings });
  const services: Record<string, Service> = JSON.parse(await compose('config', '--format', 'json')).services;
  return (matches: (service: Service) => unknown = () => true) =>
    Object.keys(services).filter((name) => matches(services[name]));
}

const holdsSocket = ({ volumes }: Service) => volumes?.some(({ target }) => target.endsWith('docker.sock'));

test('only the runner holds the Docker socket, and only the workers hold keys', async () => {
  const where = await servicesOf({ ANTHROPIC_API_KEY: 'the-model-key' });
  const knows = (secret: string) => where(({ environment = {} }) => Object.values(environment).includes(secret));

  expect(where(holdsSocket)).toEqual(['runner']);
  expect(knows('the-model-key')).toEqual(['runner', 'worker']);
  expect(where(({ volumes }) => volumes?.some(({ target }) => target.endsWith('keys')))).toEqual(['runner', 'worker']);
  expect(knows(REQUIRED.POSTGRES_PASSWORD)).toEqual(['postgres', 'temporal', 'temporal-schema']);
});

test('with observability too, images are pinned, services are checked and only the gateway is public', async () => {
  const where = await servicesOf({ COMPOSE_PROFILES: 'observability' });
  const ours = ['console', 'gateway', 'runner', 'worker'];
  const isMissing = ({ type, source = '', target }: NonNullable<Service['volumes']>[number]) =>
    type === 'bind' ? !target.endsWith('.sock') && !existsSync(source) : !source;

  expect(where()).toEqual(expect.arrayContaining(['dozzle', 'loki', 'prometheus', 'grafana']));
  expect(where(({ ports }) => ports?.some(({ host_ip }) => host_ip !== '127.0.0.1'))).toEqual(['gateway']);
  expect(where(holdsSocket)).toEqual(['docker-reader', 'runner']);
  expect(where(({ volumes }) => volumes?.some(isMissing))).toEqual([]);
  // Our own image is built from the checkout, and brings its health check.
  expect(where(({ image }) => !/:v?\d+\.\d+/.test(image))).toEqual(ours);
  expect(where(({ restart, healthcheck }) => restart === 'unless-stopped' && !healthcheck)).toEqual(ours);
});

test('for Temporal Cloud, every service gets its settings and no Temporal is started', async () => {
  const cloud = { TEMPORAL_ADDRESS: 'temporal.example:7233', TEMPORAL_NAMESPACE: 'a.b', TEMPORAL_API_KEY: 'the-key' };
  const where = await servicesOf({ ...cloud, COMPOSE_FILE: 'compose.yaml:external-temporal.yaml' });

  expect(where()).toEqual(['console', 'gateway', 'runner', 'worker']);
  expect(where(({ environment }) => Object.entries(cloud).some(([name, it]) => environment?.[name] !== it))).toEqual(
    [],
  );
});

test.for(Object.keys(REQUIRED))('a missing %s is named', async (name) => {
  await expect(servicesOf({ [name]: '' })).rejects.toThrow(name);
});

test('Prometheus takes its settings, and its alerts fire when they should', async () => {
  await execa('promtool', ['check', 'config', join(OBSERVABILITY, 'prometheus.yaml')]);
  await execa('promtool', ['test', 'rules', packageFile('test/console/alerts.yaml')]);
});

test('the dashboard’s Prometheus queries parse', async () => {
  const { folder } = await deployment({});
  const dashboard = JSON.parse(await readFile(join(OBSERVABILITY, 'dashboard.json'), 'utf8'));
  const panels: { datasource: { type: string }; targets: { expr: string }[] }[] = dashboard.panels;
  const rules = panels
    .filter(({ datasource }) => datasource.type === 'prometheus')
    .flatMap(({ targets }) => targets)
    .map(({ expr }, index) => ({ record: `query:${index}`, expr }));
  await writeFile(join(folder, 'rules.json'), JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));

  expect((await execa('promtool', ['check', 'rules', join(folder, 'rules.json')])).stdout).toMatch(/SUCCESS: [1-9]/);
});

test('systemd finds nothing wrong with the unit', async () => {
  const { stderr } = await execa('systemd-analyze', ['verify', packageFile('deploy/systemd/drover.service')]);
  expect(stderr).not.toContain('drover.service');
});
