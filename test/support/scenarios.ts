import { afterAll, expect, test } from 'vitest';
import { Repo, type RepoOptions } from './repo.js';
import { type Stack, type StackOptions, startStack } from './stack.js';

export { hold, inTurn, replies, requestChanges, usual, workFile } from './agents.js';
export { IDENTITIES } from './identity.js';

/** For text inside `toMatchObject`, where a bare pattern would match anything. */
export const like = (pattern: RegExp | string) =>
  typeof pattern === 'string' ? expect.stringContaining(pattern) : expect.stringMatching(pattern);

interface Fixtures {
  newRepo: (options?: RepoOptions) => Promise<Repo>;
  /** A repository with the usual agents and policy. */
  repo: Repo;
}

/** Starting a stack costs as much as several scenarios, so the files that one process runs take turns on the usual one. */
const onUsualStack = test.extend<{ stack: Stack }>({
  stack: [
    // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const stack = await startStack();
      await use(stack);
      await stack.close();
    },
    { scope: 'worker' },
  ],
});

function onOwnStack(options: StackOptions) {
  let started: Promise<Stack> | undefined;
  afterAll(async () => (await started)?.close());
  // eslint-disable-next-line no-empty-pattern -- as above
  return test.extend<{ stack: Stack }>({ stack: async ({}, use) => use(await (started ??= startStack(options))) });
}

/** A `test` whose tests share one stack, started at first use. Each has repositories of its own, so they can run at once. */
export function scenarios(options?: StackOptions) {
  return (options ? onOwnStack(options) : onUsualStack).extend<Fixtures>({
    newRepo: async ({ stack }, use) => {
      const repos: Repo[] = [];
      await use(async (repoOptions) => {
        const repo = await Repo.create(stack, repoOptions);
        repos.push(repo);
        return repo;
      });
      await Promise.all(repos.map((repo) => repo.finish()));
    },
    repo: async ({ newRepo }, use) => use(await newRepo()),
  });
}
