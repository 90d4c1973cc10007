// What `stack: auto` and `setup: auto` make of the files at a repository's root.

export const STACKS = ['base', 'node', 'jdk', 'python'] as const;
export type Stack = (typeof STACKS)[number];

/** Within each toolchain the first file that exists decides. */
const SETUPS: [file: string, command: string][][] = [
  [
    ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
    ['package-lock.json', 'npm ci'],
    ['npm-shrinkwrap.json', 'npm ci'],
  ],
];

export function setupFor(rootFiles: string[]): string[] {
  return SETUPS.flatMap((choices) => choices.find(([file]) => rootFiles.includes(file))?.[1] ?? []);
}
