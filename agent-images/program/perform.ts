// The story of a run: check out, set up, agent, verify, collect.
import { join } from 'node:path';
import { RUN_FILES } from '../../domain/run-spec.js';
import { askAgent } from './agent.js';
import { Checkout } from './checkout.js';
import { deadline, Ended, endingOf } from './ending.js';
import { environmentOf } from './environment.js';
import { clearOutput } from './folders.js';
import { configurePackageManagers, saveDownloads } from './package-managers.js';
import { firstFailure, killAll, memoryKills, type Place } from './processes.js';
import type { Run } from './run.js';
import { setUp } from './setup.js';
import { heading, say } from './transcript.js';

/** The first try, and two more after `verify` failed. */
const MAX_TRIES = 3;

export async function perform(run: Run): Promise<void> {
  const { spec, folders, stopped } = run;
  say(`Drover ${spec.warmUp ? 'warm-up' : spec.phase} run, round ${spec.round}, stack ${spec.stack}`);
  const killsBefore = memoryKills();
  const env = { ...environmentOf(run), ...(await configurePackageManagers(run)) };
  const place = (signal: AbortSignal): Place => ({ cwd: folders.work, env, signal });
  let work: Checkout | null = null;
  try {
    const detail = `Checking out and setting up took more than ${spec.setupTimeoutMs / 1000} s.`;
    const checkout = await prepare(run, place(deadline(stopped, spec.setupTimeoutMs, { kind: 'setup-failed', detail })));
    if (spec.warmUp) {
      await saveDownloads(run);
      return;
    }
    if (spec.phase === 'execute' || spec.phase === 'respond') work = checkout;
    await workUntilVerified(run, work, place(deadline(stopped, spec.timeoutMs, { kind: 'timeout' })));
  } catch (error) {
    const starved = endingOf(error).kind.endsWith('-failed') && memoryKills() > killsBefore;
    throw starved ? new Ended({ kind: 'out-of-memory' }) : error;
  } finally {
    killAll();
    const bundle = await clearOutput(folders, RUN_FILES.commits);
    if (work) say((await work.bundle(bundle)) ? '\nCollected the changes.' : '\nNothing changed.');
  }
}

async function prepare(run: Run, place: Place): Promise<Checkout | null> {
  const { spec, folders } = run;
  if (!spec.checkout) return null;
  const checkout = await Checkout.create(folders.work, join(folders.in, RUN_FILES.checkout), spec.checkout, place.signal);

  // Conflict markers in a build file would fail `setup`, so a merge that conflicts is made again after it.
  const conflicts = spec.checkout.mergeBase ? await checkout.mergeBase() : [];
  if (conflicts.length > 0) await checkout.discardChanges();
  if (await setUp(run, place)) await checkout.setAsideSetup();
  if (conflicts.length > 0) {
    await checkout.discardChanges();
    say(`Merging ${spec.checkout.baseBranch} left conflicts in: ${(await checkout.mergeBase()).join(', ')}`);
  }
  return checkout;
}

async function workUntilVerified(run: Run, work: Checkout | null, place: Place): Promise<void> {
  let failure: string | null = null;
  for (let tries = 1; ; tries++) {
    await askAgent(run, place, failure);
    failure = work && (await verify(run, work, place));
    if (failure === null) return;
    if (tries === MAX_TRIES) throw new Ended({ kind: 'verify-failed', detail: failure });
  }
}

/** Describes what is wrong with the work, if anything. */
async function verify({ spec }: Run, work: Checkout, place: Place): Promise<string | null> {
  if (spec.verify.length === 0 && !spec.checkout?.mergeBase) return null;
  const tree = await work.stage();
  if (!spec.checkout?.unverified && !(await work.differsFromHead(tree))) return null;

  heading('Verify');
  const unsettled = spec.checkout?.mergeBase ? await work.unsettled(tree) : [];
  if (unsettled.length > 0) {
    const failure = `Conflict markers are still in: ${unsettled.join(', ')}`;
    say(failure);
    return failure;
  }
  return firstFailure(spec.verify, place).finally(() => work.ignoreNewFiles());
}
