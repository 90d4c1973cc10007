// The one loop: catch up with GitHub, run the current phase, and again.
import {
  ActivityFailure,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  setHandler,
} from '@temporalio/workflow';
import { HOUR } from '../domain/duration.js';
import type { Look } from '../domain/look.js';
import { recall } from '../domain/memory.js';
import { packetOf } from '../domain/packet.js';
import { decideAll } from '../domain/rules/decide.js';
import { isOver } from '../domain/rules/ending.js';
import { firstNeeds } from '../domain/rules/needs.js';
import { notice } from '../domain/rules/notice.js';
import { obeyAll } from '../domain/rules/orders.js';
import { withProgress } from '../domain/rules/timeline.js';
import { cancel, fail, redo, settle, withRemark } from '../domain/rules/transitions.js';
import { initialState, isSettled, type Phase, type State } from '../domain/state.js';
import { type Status, statusOf } from '../domain/status.js';
import type { Subject } from '../domain/subject.js';
import { reasons, remarks } from '../domain/wording/reasons.js';
import { causeOf, read } from './calls.js';
import { Inbox, type Mail } from './inbox.js';
import { packetQuery, statusQuery } from './messages.js';
import type { Told } from './publisher.js';
import { stopRun } from './run.js';
import { Interrupted, Stop, Work } from './work.js';

export type Story = Record<Phase['name'], (work: Work) => Promise<void>>;

/** What crosses continue-as-new. */
export interface Carried {
  state: State;
  look: Look;
  mail: Mail;
  told: Told;
}

export async function runLoop(story: Story, subject: Subject, carried?: Carried): Promise<Status> {
  const inbox = new Inbox(carried?.mail);
  const initial = initialState(subject, Date.now());
  let work = carried ? new Work(carried.state, carried.look, null, inbox, carried.told) : null;
  setHandler(statusQuery, () => statusOf(work?.state ?? initial));
  setHandler(packetQuery, () => packetOf(work?.state ?? initial));
  work ??= await begin(initial, inbox);
  if (!work) return statusOf(initial);

  for (;;) {
    const over = await turn(story, work);
    // No `await` between this check and the return, or a signal could slip in unread.
    if (over && !inbox.woken) return statusOf(work.state);
    if (work.rollOverIsDue) {
      await work.publisher.finished();
      const { state, look, publisher } = work;
      return continueAsNew(state.subject, { state, look, mail: inbox.mail, told: publisher.told } satisfies Carried);
    }
  }
}

/** A new workflow starts from what the status comment remembers, if there is one. */
async function begin(initial: State, inbox: Inbox): Promise<Work | null> {
  inbox.woken = inbox.mail.orders.length + inbox.mail.clicks.length > 0;
  const first = await read('Read GitHub').firstLook(initial.subject, initial.consumed.before);
  if (!first) return null;
  const look = { ...first.seen, at: Date.now() };
  const state = first.memory ? recall(first.memory) : initial;
  return new Work(notice(state, look), look, firstNeeds(first.memory), inbox);
}

/** True if nothing is left to do or to listen for. */
async function turn(story: Story, work: Work): Promise<boolean> {
  try {
    return await work.inbox.untilCancelled(async () => {
      await catchUp(work);
      const over = work.vanished || isOver(work.state, work.look);
      await (over ? work.publisher.leave(!work.vanished) : story[work.state.phase.name](work));
      return over;
    });
  } catch (error) {
    await recover(work, error);
    return false;
  }
}

async function catchUp(work: Work): Promise<void> {
  const { orders } = work.inbox.mail;
  // Stopping must not depend on GitHub being up, so `cancel` alone does not wait for a look.
  const throughCancel = orders.splice(0, orders.findLastIndex(({ type }) => type === 'cancel') + 1);
  if (throughCancel.length > 0) {
    work.state = { ...work.state, orders: [...work.state.orders, ...throughCancel] };
    await move(work, obeyAll);
  }
  let before: State;
  do {
    if (work.lookIsDue) await work.takeLook();
    before = work.state;
    await move(work, decideAll);
  } while (work.state !== before && work.lookIsDue);
}

/** A run belongs to its phase, so it is stopped and put on the record before the phase changes. */
async function move(work: Work, rule: (state: State, look: Look) => State): Promise<void> {
  if (work.state.run && rule(work.state, work.look).phase !== work.state.phase) await stopRun(work, work.state.run);
  work.state = withProgress(rule(work.state, work.look), work.look, Date.now());
}

async function recover(work: Work, error: unknown): Promise<void> {
  if (CancellationScope.current().consideredCancelled) {
    await CancellationScope.nonCancellable(async () => {
      await move(work, (state) => (isSettled(state.phase) ? state : cancel(state, reasons.cancelled(null))));
      await work.publisher.leave(true);
    });
    await CancellationScope.current().cancelRequested;
  }
  if (error instanceof Interrupted || isCancellation(error)) return;
  if (error instanceof Stop) {
    const { rest: name, ground: cause, why } = error;
    return move(work, (state, look) => settle(state, look, { name, cause, why, resume: redo(state.phase) }));
  }
  // Anything else is a bug. It fails the workflow task, which waits for a mended worker and loses nothing.
  if (!(error instanceof ActivityFailure)) throw error;
  if (!isSettled(work.state.phase))
    return move(work, (state, look) => fail(state, look, reasons.error(causeOf(error))));

  // There is no work left to stop, and GitHub may be what is out of reach, so the status is told if it can be.
  work.state = withRemark({ ...work.state, mergeWatch: null }, 'trouble', remarks.trouble(causeOf(error)));
  await work.show().catch(() => undefined);
  await condition(() => work.inbox.woken, HOUR, { summary: 'Wait to try GitHub again' }).catch(() => undefined);
  work.state = withRemark(work.state, 'trouble', null);
  work.outdateLook();
}
