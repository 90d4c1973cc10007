// What `stack: auto` and `setup: auto` make of a repository's files.

export const STACKS = ['base', 'node', 'jdk', 'python'] as const;
export type Stack = (typeof STACKS)[number];

interface Toolchain {
  stack: Stack;
  /** In a folder, the first of these that exists gives the command. */
  setups: Record<string, string>;
  /** These show that the toolchain is used, and give no command. */
  signs: string[];
}

/** A filter that matches no test method still makes Maven fetch what runs the tests. */
const MAVEN = "mvn test '-Dtest=*Test#none' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false";
const PIP = 'python3 -m venv ~/.venv && pip install';
/** Only bubblewrap can be without it. */
const HAVE_PNPM = '{ command -v pnpm >/dev/null || npm install --global pnpm@10; }';

/** `jdk` and `python` both hold `node`, and neither holds the other. */
const TOOLCHAINS: Toolchain[] = [
  {
    stack: 'jdk',
    setups: { gradlew: 'sh gradlew testClasses', 'pom.xml': MAVEN },
    signs: ['build.gradle', 'build.gradle.kts'],
  },
  {
    stack: 'python',
    setups: { 'requirements.txt': `${PIP} -r requirements.txt`, 'pyproject.toml': `${PIP} -e .` },
    signs: ['setup.py'],
  },
  {
    stack: 'node',
    setups: {
      'pnpm-lock.yaml': `${HAVE_PNPM} && pnpm install --frozen-lockfile`,
      'package-lock.json': 'npm ci',
      'npm-shrinkwrap.json': 'npm ci',
    },
    signs: ['package.json'],
  },
];

/** The files, at any depth, that say what a set-up downloads. */
export const BUILD_FILES = [
  ...TOOLCHAINS.flatMap(filesOf),
  ...['yarn.lock', 'gradle-wrapper.properties', 'libs.versions.toml', 'gradle.lockfile', 'settings.gradle*'],
  ...['requirements*.txt', 'poetry.lock', 'uv.lock', 'go.sum', 'Cargo.lock', 'Gemfile.lock'],
];

/** A build file in one of these is not the product's. */
const ASIDE = /^(\..*|docs?|examples?|samples?|tests?|fixtures|scripts|tools|vendor|third[_-]party)$/i;

/** `paths` are from the repository's root. Only the root and the folders directly in it count. */
export function stackFor(paths: string[]): Stack {
  const folders = (toolchain: Toolchain): string[] => foldersWith(paths, filesOf(toolchain));
  const large = TOOLCHAINS.filter(({ stack }) => stack !== 'node');
  const chosen =
    large.find((toolchain) => folders(toolchain).includes('.')) ??
    TOOLCHAINS.find((toolchain) => folders(toolchain).length > 0);
  return chosen?.stack ?? 'base';
}

/** An operator's image is taken to hold every toolchain. */
export function setupFor(paths: string[], stack: string = stackFor(paths)): string[] {
  const ours = STACKS.some((known) => known === stack);
  const held = TOOLCHAINS.filter((toolchain) => !ours || toolchain.stack === stack || toolchain.stack === 'node');
  return held.flatMap(({ setups }) =>
    foldersWith(paths, Object.keys(setups)).flatMap((folder) => {
      const prefix = folder === '.' ? '' : `${folder}/`;
      const command = Object.entries(setups).find(([file]) => paths.includes(prefix + file))?.[1] ?? '';
      return folder === '.' ? command : `cd './${folder.replaceAll("'", "'\\''")}' && ${command}`;
    }),
  );
}

function filesOf({ setups, signs }: Toolchain): string[] {
  return [...Object.keys(setups), ...signs];
}

/** The root alone if it has one of the files, since a build there takes care of its own folders. */
function foldersWith(paths: string[], files: string[]): string[] {
  if (files.some((file) => paths.includes(file))) return ['.'];
  const folders = paths.flatMap((path) => {
    const [folder = '', file = '', ...deeper] = path.split('/');
    return deeper.length === 0 && files.includes(file) && !ASIDE.test(folder) ? folder : [];
  });
  return [...new Set(folders)].sort();
}
