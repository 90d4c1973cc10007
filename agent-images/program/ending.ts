import type { Ending } from '../../domain/run-result.js';

/** Within the 8,000 characters that the worker accepts. */
const MAX_DETAIL = 7000;

/** Ends the run early, from any depth. */
export class Ended extends Error {
  constructor(readonly ending: Ending) {
    super(ending.kind);
  }
}

export function endingOf(error: unknown): Ending {
  const ending: Ending =
    error instanceof Ended
      ? error.ending
      : { kind: 'agent-failed', detail: error instanceof Error ? error.message : String(error) };
  return 'detail' in ending ? { ...ending, detail: ending.detail.slice(0, MAX_DETAIL) } : ending;
}

/** Aborts with `ending` after the time, or with its parent's reason. */
export function deadline(parent: AbortSignal, ms: number, ending: Ending): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Ended(ending)), Math.min(ms, 2 ** 31 - 1));
  if (parent.aborted) controller.abort(parent.reason);
  parent.addEventListener('abort', () => controller.abort(parent.reason));
  return controller.signal;
}
