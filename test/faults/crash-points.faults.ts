// The story is told once with no fault, and then once for each fault. Every telling must end the same.
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import type { RunPhase } from '../../domain/run-spec.js';
import { type Agent, usual } from '../support/agents.js';
import { IDENTITIES, type IdentityKind } from '../support/identity.js';
import { Repo } from '../support/repo.js';
import { type Stack, startStack } from '../support/stack.js';
import { Crashes } from './crashes.js';
import { endOf, QUICK_TO_NOTICE, RUNS, story } from './story.js';
import { afterWrite, isDrovers, loseReplies, writesTo } from './writes.js';

/** Repositories on one stack. A worker sweeps them all when it starts, so a fresh stack is cheaper than more. */
const AT_ONCE = 10;

interface Fault {
  name: string;
  /** Returns a way to ask whether the fault struck. */
  arm(repo: Repo, crashes: Crashes): () => boolean;
}

const lostReply = (point: string): Fault => ({
  name: `a lost reply to ${point}`,
  arm(repo) {
    loseReplies(repo, (name) => name === point);
    return () => repo.requests.some(({ fault }) => fault === 'reply-lost');
  },
});

const killAfter = (point: string): Fault => ({
  name: `a kill after ${point}`,
  arm(repo, crashes) {
    const progress = afterWrite(repo, point, crashes.kill);
    return () => progress.reached;
  },
});

/** Puts `agent` in front of the story's own, for one run. */
function during(repo: Repo, run: string, agent: (own: Agent) => Agent) {
  const phase = run.split('-')[0] as RunPhase;
  const own: Agent = repo.agents[phase] ?? usual[phase];
  repo.agents[phase] = (it) => (it.name === run ? agent(own) : own)(it);
}

const killDuring = (run: string): Fault => ({
  name: `a kill during ${run}`,
  arm(repo, crashes) {
    let struck = false;
    during(repo, run, (own) => async (it) => ((struck = true), await crashes.kill(), own(it)));
    return () => struck;
  },
});

const killBeforePush = (run: string): Fault => ({
  name: `a kill between the end of ${run} and its push`,
  arm(repo, crashes) {
    let struck = false;
    repo.stack.hub.intercept({
      match: (it) => it.kind === 'git' && it.write && it.repositoryId === repo.id && repo.runs.at(-1) === run,
      times: 1,
      before: () => ((struck = true), crashes.kill()),
      respond: { status: 503 },
    });
    return () => struck;
  },
});

async function withStack<Result>(identity: IdentityKind, repositories: number, use: (stack: Stack) => Promise<Result>) {
  const stack = await startStack({ identity, repositories, settings: QUICK_TO_NOTICE });
  try {
    return await use(stack);
  } finally {
    await stack.close();
  }
}

async function tell(repo: Repo) {
  const end = await endOf(await repo.writer.labelNewIssue());
  await repo.finish();
  return end;
}

describe.for(IDENTITIES)('with %s', (identity) => {
  let telling: ReturnType<typeof tellCleanly> | undefined;
  const clean = () => (telling ??= tellCleanly());
  const tellCleanly = () =>
    withStack(identity, 1, async (stack) => {
      const repo = await Repo.create(stack, story());
      const end = await tell(repo);
      expect(end.runs).toEqual(RUNS);
      expect(writesTo(repo)).toHaveLength(stack.hub.requests.filter((it) => it.write && isDrovers(it)).length);
      return { end, points: writesTo(repo) };
    });

  async function suffer(all: Fault[]) {
    const { end } = await clean();
    const faults = all.filter(({ name }) => name.includes(process.env.FAULTS_ONLY ?? ''));
    let kills = 0;
    for (let from = 0; from < faults.length; from += AT_ONCE) {
      const batch = faults.slice(from, from + AT_ONCE);
      await withStack(identity, batch.length, async (stack) => {
        const crashes = new Crashes(stack.worker);
        const tellings = batch.map(async ({ name, arm }) => {
          const repo = await Repo.create(stack, story());
          const struck = arm(repo, crashes);
          await expect.soft(tell(repo), name).resolves.toEqual(end);
          expect.soft(struck(), `${name} struck`).toBe(true);
        });
        await Promise.all(tellings);
        await crashes.recovered;
        kills += crashes.count;
      });
    }
    console.log(`${faults.length} faults and ${kills} kills, with ${identity}`);
  }

  test('the reply to each write is lost in turn', async () => suffer((await clean()).points.map(lostReply)));

  test('the worker is killed after each write in turn', async () => suffer((await clean()).points.map(killAfter)));

  test('the worker is killed during each run, and before each push', () =>
    suffer([...RUNS.map(killDuring), ...['execute-1', 'execute-2'].map(killBeforePush)]));

  test('each run ends while the worker is dead', async () => {
    const { end } = await clean();
    await withStack(identity, 1, async (stack) => {
      const repo = await Repo.create(stack, story());
      // The agent has had its answer from the model, and stays until it is let go.
      const lingering = `sleep 86${repo.id}`;
      const processId = async () =>
        (await execa('ps', ['-eo', 'pid=,args='])).stdout.match(new RegExp(`(\\d+) ${lingering}$`, 'm'))?.[1];
      for (const run of RUNS) {
        const phase = run.split('-')[0] as RunPhase;
        during(repo, run, (own) => async (it) => ({
          ...((await own(it)) ?? usual[phase](it)),
          shell: `${lingering} || :`,
        }));
      }
      const told = tell(repo);
      for (const run of RUNS) {
        const id = await repo.until(`${run} to linger`, processId, { everyMs: 200 });
        await stack.worker.kill();
        process.kill(Number(id));
        await repo.until('the agent to end', async () => !(await repo.hasLiveAgent()), { everyMs: 200 });
        await stack.worker.start();
      }
      expect(await told).toEqual(end);
    });
  });
});
