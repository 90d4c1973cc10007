// Small projects whose test needs a dependency, each with a wrong and a right version of the file that it lacks.
import { stringify } from 'yaml';

export function pnpmWorkspace(integrity: string) {
  const dependencies = {
    '@acme/shout': { specifier: '1.0.0', version: '1.0.0' },
    words: { specifier: 'workspace:*', version: 'link:../words' },
  };
  const app = {
    name: 'app',
    scripts: { test: 'node --test --test-reporter=tap' },
    dependencies: { '@acme/shout': '1.0.0', words: 'workspace:*' },
  };
  return {
    stack: 'node',
    files: {
      'package.json': JSON.stringify({ private: true }),
      'pnpm-workspace.yaml': stringify({ packages: ['packages/*'] }),
      'pnpm-lock.yaml': stringify({
        lockfileVersion: '9.0',
        settings: { autoInstallPeers: true, excludeLinksFromLockfile: false },
        importers: { '.': {}, 'packages/app': { dependencies }, 'packages/words': {} },
        packages: { '@acme/shout@1.0.0': { resolution: { integrity } } },
        snapshots: { '@acme/shout@1.0.0': {} },
      }),
      'packages/words/package.json': JSON.stringify({ name: 'words', version: '1.0.0' }),
      'packages/words/index.js': "module.exports = 'hello';\n",
      'packages/app/package.json': JSON.stringify(app),
      'packages/app/greeting.test.js': "require('assert').equal(require('./greeting.js'), 'HELLO');\n",
    },
    verify: ['pnpm --recursive test'],
    source: 'packages/app/greeting.js',
    wrong: "module.exports = require('words');",
    right: "module.exports = require('@acme/shout')(require('words'));",
    failed: '# fail 1',
    passed: '# pass 1',
  };
}

/** Debian's builds of what the project below needs, which are laid out as a Maven repository. */
export const MAVEN_PACKAGES = 'libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java junit4';

const artifact = (tag: string, group: string, name: string, version: string) =>
  `<${tag}><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></${tag}>`;
const plugin = (name: string, version: string) =>
  artifact('plugin', 'org.apache.maven.plugins', `maven-${name}-plugin`, version);
const greeting = (text: string) => `class Greeting { static String text() { return ${text}; } }`;

export const mavenProject = {
  stack: 'jdk',
  files: {
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>acme</groupId><artifactId>greeting</artifactId><version>1</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
  <dependencies>
    ${artifact('dependency', 'org.apache.commons', 'commons-lang3', 'debian')}
    ${artifact('dependency', 'junit', 'junit', '4.x')}
  </dependencies>
  <build><plugins>
    ${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}
  </plugins></build>
</project>
`,
    'src/main/java/Greeting.java': greeting('null'),
    'src/test/java/GreetingTest.java': `public class GreetingTest {
  @org.junit.Test public void shouts() { org.junit.Assert.assertEquals("HELLO", Greeting.text()); }
}
`,
  },
  verify: ['mvn test'],
  source: 'src/main/java/Greeting.java',
  wrong: greeting('"hello"'),
  right: greeting('org.apache.commons.lang3.StringUtils.upperCase("hello")'),
  failed: /Tests run: 1, Failures: 1[^]*BUILD FAILURE/,
  passed: /Tests run: 1, Failures: 0[^]*BUILD SUCCESS/,
};

/** The Maven project's sources, with Kotlin scripts whose settings name a plugin from the portal, and the repositories. */
export function gradleProject(wrapper: Record<string, Buffer>) {
  const sources = Object.entries(mavenProject.files).filter(([path]) => path.startsWith('src/'));
  return {
    ...mavenProject,
    files: {
      ...wrapper,
      ...Object.fromEntries(sources),
      'settings.gradle.kts': `plugins { id("acme.java") version "1" apply false }
dependencyResolutionManagement { repositories { mavenCentral() } }
`,
      'build.gradle.kts': `plugins { id("acme.java") }
dependencies {
  implementation("org.apache.commons:commons-lang3:debian")
  testImplementation("junit:junit:4.x")
}
`,
    },
    verify: ['sh gradlew test'],
    failed: /1 test completed, 1 failed[^]*BUILD FAILED/,
    passed: /> Task :test\n[^]*BUILD SUCCESSFUL/,
  };
}
