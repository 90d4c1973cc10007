// Points package managers at the broker, and has them all download into one folder, which is the warm cache.
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { RUN_FILES, type Ecosystem } from '../../domain/run-spec.js';
import { runCommand } from './processes.js';
import type { Run } from './run.js';
import { say } from './transcript.js';

export function packageVariables(run: Run): NodeJS.ProcessEnv {
  const { home } = run.folders;
  const { lockedNpmHost } = run.spec;
  const downloads = downloadsOf(run);
  const [npm, pypi] = [registryOf(run, 'npm'), registryOf(run, 'pypi')];
  return {
    // Nothing can be installed outside the home folder.
    PATH: [join(home, '.venv/bin'), process.env.PATH, join(home, '.local/bin')].join(':'),
    npm_config_prefix: join(home, '.local'),
    npm_config_cache: join(downloads, 'npm'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
    ...(npm && { npm_config_registry: npm }),
    ...(lockedNpmHost && { npm_config_replace_registry_host: lockedNpmHost }),
    PNPM_HOME: join(downloads, 'pnpm'),
    // pip and pnpm keep their caches there, as many other tools do.
    XDG_CACHE_HOME: join(downloads, 'cache'),
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    // pip caches nothing that came over plain HTTP from a host that it was not told to trust.
    ...(pypi && { PIP_INDEX_URL: pypi, PIP_TRUSTED_HOST: run.broker.hostname }),
    // Java takes the home folder from the user database, where a sandbox's user may not be.
    MAVEN_OPTS: `-Duser.home=${home}`,
    MAVEN_USER_HOME: join(downloads, 'maven-wrapper'),
    GRADLE_USER_HOME: join(downloads, 'gradle'),
  };
}

/** After the downloads are restored, because Gradle keeps its settings among them. */
export async function writePackageSettings(run: Run): Promise<void> {
  const { home } = run.folders;
  const downloads = downloadsOf(run);
  const maven = registryOf(run, 'maven');
  const { hostname, port } = run.broker;
  const javaProxy = ['http', 'https'].flatMap((it) => [`${it}.proxyHost=${hostname}`, `${it}.proxyPort=${port}`]);
  const gradle = [...javaProxy.map((it) => `systemProp.${it}`), 'org.gradle.daemon=false', 'org.gradle.console=plain'];
  const files = {
    // Left to itself, pnpm moves its store into the checkout when that is on another mount.
    [join(home, '.config/pnpm/rc')]: `store-dir=${join(downloads, 'pnpm/store')}`,
    [join(home, '.m2/settings.xml')]: mavenSettings(run.broker, join(downloads, 'maven'), maven),
    [join(downloads, 'gradle/gradle.properties')]: gradle.join('\n'),
    [join(downloads, 'gradle/init.gradle')]: maven ? gradleMirror(maven) : '',
  };
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, `${text}\n`);
  }
}

export async function restoreDownloads(run: Run, signal: AbortSignal): Promise<void> {
  const archive = join(run.folders.in, RUN_FILES.cache);
  if (!existsSync(archive)) return;
  await mkdir(downloadsOf(run), { recursive: true });
  await tar(run, ['-xf', archive, '--no-same-owner'], signal);
  say('Restored what set-up downloaded on the base branch.');
}

export function saveDownloads(run: Run): Promise<void> {
  return tar(run, ['-cf', join(run.folders.out, RUN_FILES.cache), '.'], run.stopped);
}

/** npm records where it got a new package. It does without that, and the broker's address would work for nobody. */
export async function dropBrokerUrls(path: string): Promise<boolean> {
  if (!/\/(package-lock|npm-shrinkwrap)\.json$/.test(path) || !existsSync(path)) return false;
  const text = await readFile(path, 'utf8');
  const clean = text.replace(/^[ \t]*"resolved": "http:\/\/127\.0\.0\.1:\d+\/registry\/.*",\r?\n/gm, '');
  if (clean !== text) await writeFile(path, clean);
  return clean !== text;
}

async function tar(run: Run, args: string[], signal: AbortSignal): Promise<void> {
  const { ok, tail } = await runCommand(['tar', ...args], { cwd: downloadsOf(run), env: process.env, signal });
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

/** Before the settings, which may apply plugins themselves. */
function gradleMirror(url: string): string {
  return `def mirror = { repositories ->
  repositories.withType(MavenArtifactRepository).all { if (it.url.scheme.startsWith('http')) it.url = '${url}' }
}
beforeSettings { settings ->
  mirror(settings.pluginManagement.repositories)
  mirror(settings.buildscript.repositories)
  mirror(settings.dependencyResolutionManagement.repositories)
}
allprojects { mirror(buildscript.repositories); mirror(repositories) }`;
}
