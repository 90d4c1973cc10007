import { EventEmitter, once } from 'node:events';
import type { Meter } from './meter.js';

/**
 * Lets a call start only while the budget would be unspent even if every call in flight cost its very most. If it
 * might be spent, the call waits for those to settle, so a small budget makes calls take turns and refuses none early.
 *
 * So a run overshoots by less than one call, however many it makes at once: at worst a full context window in and the
 * largest reply out. With 1,000,000 tokens written to the one-hour cache and 128,000 out, that is $5.28 on Claude
 * Code's `sonnet` and $10.56 on its `opus`.
 */
export class Budget {
  private readonly inFlight = new Map<string, number>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    readonly usd: number,
    private readonly meter: Meter,
  ) {}

  /** False once the budget is spent. After true, the caller must `leave`. */
  async enter(call: string, worstCaseUsd: number, signal: AbortSignal): Promise<boolean> {
    for (;;) {
      const spent = this.settledUsd();
      if (spent >= this.usd) return false;
      if ([...this.inFlight.values()].reduce((sum, held) => sum + held, spent) < this.usd) break;
      await once(this.changes, 'left', { signal });
    }
    this.inFlight.set(call, worstCaseUsd);
    return true;
  }

  leave(call: string): void {
    this.inFlight.delete(call);
    this.changes.emit('left');
  }

  private settledUsd(): number {
    return [...this.meter.charges].reduce((sum, [call, { usd }]) => (this.inFlight.has(call) ? sum : sum + usd), 0);
  }
}
