import picomatch from 'picomatch/posix.js';
import { POLICY_PATHS } from './policy-file.js';
import type { Policy } from './policy.js';

const LOCKFILES = [
  '*.lock',
  '*.lockfile',
  'bun.lockb',
  'go.sum',
  'npm-shrinkwrap.json',
  'package-lock.json',
  'packages.lock.json',
  'pnpm-lock.yaml',
  'Package.resolved',
];

const ALWAYS_PROTECTED = [...POLICY_PATHS, '.github/workflows/'];

/** Patterns read as in `.gitignore`: a folder covers what is in it, and a bare name matches at any depth. */
function matcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns.flatMap((pattern) => {
    const body = pattern.replace(/\/$/, '');
    const glob = body.includes('/') ? body.replace(/^\.?\//, '') : `**/${body}`;
    return [glob, `${glob}/**`];
  });
  const matches = picomatch(globs, { dot: true, nonegate: true });
  return (path) => matches(path);
}

export function isProtected(gates: Policy['gates']): (path: string) => boolean {
  return matcher([...ALWAYS_PROTECTED, ...gates.protectedPaths]);
}

export function isUncounted(gates: Policy['gates']): (path: string) => boolean {
  return matcher([...LOCKFILES, ...gates.uncounted]);
}

/** The protected paths that an issue's text names. A word is a path only if it has a slash or a dot in it. */
export function protectedPathsIn(text: string, gates: Policy['gates']): string[] {
  const words = (text.match(/[\w./@+-]+/g) ?? []).map((word) => word.replace(/^\.?\//, '').replace(/\.+$/, ''));
  return [...new Set(words)]
    .filter((word) => /[./]/.test(word))
    .filter(isProtected(gates))
    .slice(0, 20);
}
