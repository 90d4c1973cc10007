// Waves of issues on real processes, while GitHub misbehaves and one accident follows another.
// A seed fixes the issues, the accidents and each fault's dice. It cannot fix how the processes interleave.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { withoutMarker } from '../../domain/markers.js';
import { observe } from '../promises/observe.js';
import { violations } from '../promises/promises.js';
import type { Agent } from '../support/agents.js';
import type { Issue } from '../support/issue.js';
import { Repo } from '../support/repo.js';
import { type Stack, startStack } from '../support/stack.js';
import { stopSandboxes } from '../support/stop-sandboxes.js';
import { Dice } from './dice.js';
import { hasDockerd, isRoot, ownEngine, smallDisk } from './machine.js';
import { author, isFinished, story, strictReviewer } from './story.js';
import { SETTLE_MS, startWeather } from './weather.js';

const { CHAOS_SEED = randomBytes(4).toString('hex'), CHAOS_WAVES = '10' } = process.env;
const REPOSITORIES = 4;
const ISSUES_EACH = 5;

const SETTINGS = {
  DROVER_HEARTBEAT: '8s',
  DROVER_HOST_TIMEOUT: '20s',
  DROVER_POLL_INTERVAL: '10s',
  DROVER_WRITE_SETTLE: `${SETTLE_MS / 1000}s`,
};

/** Each is the title of an issue, and says why it takes as many runs as it does. */
const PLOTS = { 'Right at once': 3, 'Draws a finding': 5, 'Fails CI': 5 };

/** The only stops that the accidents excuse. A writer answers each with a retry. */
const FAIR_STOP = /was lost with its sandbox|No space left|ENOSPC/i;

const totals = new Map<string, number>();
const tally = (what: string, count = 1) => void totals.set(what, (totals.get(what) ?? 0) + count);
afterAll(() =>
  console.log(
    `Seed ${CHAOS_SEED}\n${[...totals]
      .map((row) => row.join(': '))
      .sort()
      .join('\n')}`,
  ),
);

function createRepo(stack: Stack) {
  const review: Agent = (run) => (run.task.issue.title === 'Draws a finding' ? strictReviewer(run) : undefined);
  const execute: Agent = async (run) => {
    const act = (await author(run))!;
    const broken = run.task.issue.title === 'Fails CI' && run.round === 1;
    return { ...act, shell: broken ? 'touch broken' : 'rm -f broken' };
  };
  const { policy } = story();
  return Repo.create(stack, {
    agents: { execute, review },
    ci: ({ files }) => !files.includes('broken'),
    // A lost run is charged its whole budget.
    policy: { ...policy, queue: { usdPerDay: 500, usdPerIssue: 100 } },
  });
}

/** Plays the writer, and returns how many retries that took. */
async function seeThrough(issue: Issue) {
  const stops = () => issue.marked('escalation');
  for (let retries = 0; ; retries++) {
    const next = () => isFinished(issue) || stops().length > retries || issue.labels.includes('agent:cancelled');
    await issue.repo.until(`the end of #${issue.number}`, next, { everyMs: 500, timeoutMs: 1_200_000 });
    if (isFinished(issue)) return retries;
    expect(withoutMarker(stops()[retries]?.body ?? issue.statusComment), `${issue.repo.name}#${issue.number}`).toMatch(
      FAIR_STOP,
    );
    await issue.repo.writer.comment(issue, '/drover retry');
  }
}

async function judge(repo: Repo, issues: Issue[], retries: number[]) {
  for (const issue of issues) expect(await issue.workflow.ended()).toBe('COMPLETED');
  const record = await observe(repo);
  expect.soft(violations(record), repo.name).toEqual([]);
  for (const [index, issue] of issues.entries()) {
    const name = `${repo.name}#${issue.number}`;
    const { ledger } = record.subjects[issue.number - 1];
    const pulls = repo.pullRequests.filter(({ branch }) => branch === issue.branch);
    const lost = ledger.filter(({ ending }) => ending === 'lost').length;
    const runs = PLOTS[issue.title as keyof typeof PLOTS];
    expect
      .soft(
        pulls.map(({ labels }) => labels),
        name,
      )
      .toEqual([['agent:approved', 'automerge', 'size:S']]);
    expect.soft(await repo.files('main'), name).toContain(`issue-${issue.number}.txt`);
    if (retries[index] === 0) {
      expect.soft(ledger.length - lost, `the runs of ${name} that were not lost`).toBe(runs);
      expect.soft(pulls[0].reviews, `the reviews of ${name}`).toHaveLength((runs - 1) / 2);
    }
    tally('issues merged');
    tally('runs paid for', issue.runs.length);
    tally('runs lost with a host or a sandbox', lost);
    tally('retries by a writer', retries[index]);
  }
}

const waves = Array.from({ length: Number(CHAOS_WAVES) }, (_, index) => ({
  wave: index + 1,
  identity: index % 3 === 2 ? ('token' as const) : ('apps' as const),
  sandbox: index % 5 === 4 ? ('docker' as const) : ('bubblewrap' as const),
}));

test.for(waves)(
  `seed ${CHAOS_SEED}, wave $wave: $identity, $sandbox`,
  async ({ wave, identity, sandbox }, { skip }) => {
    skip(!isRoot, 'Only root can mount the disk that is to be filled.');
    skip(sandbox === 'docker' && !hasDockerd, 'There is no dockerd to start an engine with.');
    const dice = new Dice(`${CHAOS_SEED}/${wave}`);
    const disk = await smallDisk();
    onTestFinished(disk.close);
    const engine = sandbox === 'docker' ? await ownEngine() : null;
    onTestFinished(async () => void (await engine?.close()));
    const settings = { ...SETTINGS, ...engine?.settings, DROVER_DATA_DIR: disk.path };
    const stack = await startStack({ identity, sandbox, repositories: REPOSITORIES, settings });
    onTestFinished(stack.close);
    const doomed = await stack.addWorker({ DROVER_DATA_DIR: join(stack.folder, 'second-host') });
    const repos = await Promise.all(Array.from({ length: REPOSITORIES }, () => createRepo(stack)));
    await Promise.all(repos.map((repo) => repo.sweep()));

    const weather = startWeather(stack.hub, dice.for('weather'), tally);
    const accidents = {
      'worker killed': () => weather.calmDuring(() => stack.worker.kill()).then(() => stack.worker.start()),
      'gateway killed': () => stack.gateway.restart(),
      'Temporal restarted': () => weather.calmDuring(() => stack.temporal.restart()),
      'second host lost': () => weather.calmDuring(() => doomed.kill()).then(() => stopSandboxes(doomed.env)),
      'disk full': () =>
        disk
          .fill()
          .then(() => delay(5000))
          .then(disk.free),
      ...(identity === 'apps' && { 'tokens expired': async () => stack.hub.expireTokens() }),
      ...(engine && { 'Docker restarted': engine.restart }),
    };

    const plots = dice.for('plots');
    const issues: Issue[][] = [];
    for (const repo of repos) {
      const own: Issue[] = [];
      while (own.length < ISSUES_EACH) own.push(await repo.writer.labelNewIssue(plots.pick(Object.keys(PLOTS))));
      issues.push(own);
    }

    // Accidents are timed by the work done, so they fall in the thick of it on a machine of any speed.
    const timing = dice.for('accidents');
    const schedule = Object.entries(accidents)
      .map(([name, happen]) => ({ name, happen, afterRuns: 5 + timing.below(REPOSITORIES * ISSUES_EACH * 3 - 10) }))
      .sort((a, b) => a.afterRuns - b.afterRuns);
    async function haveAccidents() {
      for (const { name, happen, afterRuns } of schedule) {
        await repos[0].until(`the time for "${name}"`, () => repos.flatMap(({ briefs }) => briefs).length >= afterRuns);
        await happen();
        tally(name);
      }
    }

    const [retries] = await Promise.all([
      Promise.all(issues.map((own) => Promise.all(own.map(seeThrough)))),
      haveAccidents(),
    ]);
    for (const [index, repo] of repos.entries()) await judge(repo, issues[index], retries[index]);
    tally('requests', stack.hub.requests.length);
    tally('deliveries', stack.hub.deliveries.length);
  },
);
