// A command that starts several things, runs until it is done or interrupted, and stops them all again.
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../domain/duration.js';
import { catchInterruption } from './interruption.js';
import { Teardown } from './teardown.js';

export interface Session {
  /** Steps run last first, however the session ends. */
  onEnd(step: () => unknown): void;
  /** If this rejects, the session fails with its error. */
  dependOn(part: Promise<unknown>): void;
  /** For a long step that leaves nothing to undo. Ctrl-C, or a part that fails, cuts it short. */
  unlessInterrupted<Result>(step: Promise<Result>): Promise<Result>;
  untilInterrupted(): Promise<never>;
}

class Interrupted extends Error {}

/** A worker cannot shut down cleanly without Temporal, so after a failure the wait is bounded. */
const AFTER_FAILURE = 30 * SECOND;

export async function runSession(body: (session: Session) => Promise<void>): Promise<'finished' | 'interrupted'> {
  const teardown = new Teardown();
  const { asked, signal } = catchInterruption();
  let end: (reason: unknown) => void;
  const ended = new Promise<never>((_, reject) => (end = reject));
  ended.catch(() => undefined);
  void asked.then(() => end(new Interrupted()));

  try {
    await body({
      onEnd: (step) => teardown.add(step),
      dependOn: (part) => void part.catch(end),
      unlessInterrupted: (step) => Promise.race([ended, step]),
      untilInterrupted: () => ended,
    });
  } catch (error) {
    // A terminal's Ctrl-C also reaches the processes that a step started, and their failure is no news.
    if (!signal.aborted) {
      await Promise.race([teardown.run().catch(() => undefined), sleep(AFTER_FAILURE)]);
      throw error;
    }
  }
  const interrupted = signal.aborted;
  await teardown.run();
  return interrupted ? 'interrupted' : 'finished';
}
