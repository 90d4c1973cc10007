import { afterAll, expect, test } from 'vitest';
import { Repo, type RepoOptions } from './repo.js';
import { type Stack, type StackOptions, startStack } from './stack.js';

export { hold, inTurn, replies, requestChanges, usual, workFile } from './agents.js';
export { IDENTITIES } from './identity.js';

/** For text inside `toMatchObject`, where a bare pattern would match anything. */
export const like = (pattern: RegExp | string) =>
  typeof pattern === 'string' ? expect.stringContaining(pattern) : expect.stringMatching(pattern);

interface Fixtures {
  stack: Stack;
  newRepo: (options?: RepoOptions) => Promise<Repo>;
  /** A repository with the usual agents and policy. */
  repo: Repo;
}

/** A `test` whose tests share one stack, started at first use. Each has repositories of its own, so they can run at once. */
export function scenarios(options: StackOptions = {}) {
  let started: Promise<Stack> | undefined;
  afterAll(async () => (await started)?.close());
  return test.extend<Fixtures>({
    // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
    stack: async ({}, use) => use(await (started ??= startStack(options))),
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
