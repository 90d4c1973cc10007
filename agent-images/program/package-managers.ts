// Points package managers at the broker, and has them all download into one folder, which is the warm cache.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RUN_FILES, type Ecosystem } from '../../domain/run-spec.js';
import { runCommand } from './processes.js';
import type { Run } from './run.js';
import { say } from './transcript.js';

/** Writes the settings files, and returns the variables. */
export async function configurePackageManagers(run: Run): Promise<NodeJS.ProcessEnv> {
  const { home } = run.folders;
  const downloads = downloadsOf(run);
  await mkdir(downloads, { recursive: true });
  const [npm, maven, pypi] = [registryOf(run, 'npm'), registryOf(run, 'maven'), registryOf(run, 'pypi')];
  const { hostname, port } = run.broker;
  const javaProxy = ['http', 'https'].flatMap((it) => [`${it}.proxyHost=${hostname}`, `${it}.proxyPort=${port}`]);
  const files = {
    '.m2/settings.xml': mavenSettings(run.broker, join(downloads, 'maven'), maven),
    '.gradle/gradle.properties': [...javaProxy.map((it) => `systemProp.${it}`), 'org.gradle.daemon=false'].join('\n'),
    ...(maven && { '.gradle/init.gradle': gradleMirror(maven) }),
  };
  for (const [name, text] of Object.entries(files)) {
    await mkdir(join(home, name, '..'), { recursive: true });
    await writeFile(join(home, name), `${text}\n`);
  }
  return {
    npm_config_cache: join(downloads, 'npm'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
    // The broker's address must not end up in a lockfile.
    npm_config_omit_lockfile_registry_resolved: 'true',
    ...(npm && { npm_config_registry: npm }),
    PIP_CACHE_DIR: join(downloads, 'pip'),
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    ...(pypi && { PIP_INDEX_URL: pypi }),
    // Java takes the home folder from the user database, where a sandbox's user may not be.
    MAVEN_OPTS: `-Duser.home=${home}`,
    GRADLE_USER_HOME: join(home, '.gradle'),
  };
}

export async function restoreDownloads(run: Run): Promise<void> {
  const archive = join(run.folders.in, RUN_FILES.cache);
  if (!existsSync(archive)) return;
  await tar(run, ['-xf', archive, '--no-same-owner']);
  say('Restored the downloads of an earlier set-up.');
}

export function saveDownloads(run: Run): Promise<void> {
  return tar(run, ['-cf', join(run.folders.out, RUN_FILES.cache), '.']);
}

async function tar(run: Run, args: string[]): Promise<void> {
  const { ok, tail } = await runCommand(['tar', ...args], { cwd: downloadsOf(run), env: process.env, signal: run.stopped });
  if (!ok) throw new Error(`tar failed on the set-up cache: ${tail}`);
}

function downloadsOf({ folders }: Run): string {
  return join(folders.home, '.downloads');
}

function registryOf({ spec, broker }: Run, ecosystem: Ecosystem): string | null {
  const place = spec.registries?.[ecosystem];
  return place ? new URL(place, broker).href : null;
}

function mavenSettings({ hostname, port }: URL, repository: string, mirror: string | null): string {
  const proxy = (protocol: string): string =>
    `<proxy><id>${protocol}</id><protocol>${protocol}</protocol><host>${hostname}</host><port>${port}</port>
      <nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>`;
  return `<settings>
  <localRepository>${repository}</localRepository>
  <interactiveMode>false</interactiveMode>
  <proxies>${proxy('http')}${proxy('https')}</proxies>
  <mirrors>${mirror ? `<mirror><id>drover</id><mirrorOf>external:*</mirrorOf><url>${mirror}</url></mirror>` : ''}</mirrors>
</settings>`;
}

function gradleMirror(url: string): string {
  return `def mirror = { repositories ->
  repositories.withType(MavenArtifactRepository).all { if (it.url.scheme.startsWith('http')) it.url = '${url}' }
}
settingsEvaluated { mirror(it.pluginManagement.repositories) }
allprojects { mirror(buildscript.repositories); mirror(repositories) }`;
}
