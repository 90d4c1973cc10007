// Guesses how a project checks itself, from the files at its root. The trial then shows whether the guess holds.
import { z } from 'zod';
import { parseJson } from '../../../activities/broker/parse-json.js';

type Read = (path: string) => Promise<string | null>;

/** The quick ones first, since `verify` stops at a failure. */
const NPM_SCRIPTS = ['lint', 'typecheck', 'test'];

const packageJson = z.object({ scripts: z.record(z.string(), z.string()) });

/** Only toolchains that the stack holds. `jdk` and `python` hold Node.js as well. */
export async function verifyFor(stack: string, read: Read): Promise<string[]> {
  const has = async (path: string): Promise<boolean> => (await read(path)) !== null;
  const commands = [
    ...(stack === 'jdk' && (await has('gradlew')) ? ['sh gradlew test'] : []),
    ...(stack === 'jdk' && !(await has('gradlew')) && (await has('pom.xml')) ? ['mvn test'] : []),
    ...(stack === 'python' ? await forPython(read) : []),
    ...forNode(await read('package.json'), (await has('pnpm-lock.yaml')) ? 'pnpm' : 'npm'),
  ];
  if (commands.length > 0) return commands;
  return /^test *:/m.test((await read('Makefile')) ?? '') ? ['make test'] : [];
}

function forNode(manifest: string | null, manager: string): string[] {
  const { scripts = {} } = packageJson.safeParse(parseJson(manifest ?? '')).data ?? {};
  return NPM_SCRIPTS.filter((name) => scripts[name] && !scripts[name].includes('no test specified')).map((name) =>
    name === 'test' ? `${manager} test` : `${manager} run ${name}`,
  );
}

async function forPython(read: Read): Promise<string[]> {
  const [settings, ...others] = await Promise.all(
    ['pytest.ini', 'pyproject.toml', 'requirements.txt', 'requirements-dev.txt', 'setup.cfg', 'tox.ini'].map(read),
  );
  if (settings !== null || others.some((text) => text?.includes('pytest'))) return ['python3 -m pytest'];
  // Anywhere but in a package, unittest finds no test and still passes.
  const packages = await Promise.all(['tests/__init__.py', 'test/__init__.py'].map(read));
  return packages.some((text) => text !== null) ? ['python3 -m unittest'] : [];
}
