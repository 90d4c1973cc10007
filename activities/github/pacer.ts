import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { SECOND } from '../../domain/duration.js';
import { RateLimited } from './errors.js';

/** Well under GitHub's 100, so that several workers fit. */
const MAX_CONCURRENT = 20;

/** A longer wait is left to Temporal, which does not hold an activity's slot for it. */
const LONGEST_WAIT = 20 * SECOND;

/** Keeps all the callers that share one rate limit within it. Once one is told to wait, they all do. */
export class Pacer {
  private readonly slots = pLimit(MAX_CONCURRENT);
  private blockedUntil = 0;
  private nextWrite = 0;

  constructor(private readonly writeSpacingMs: number) {}

  async send<Result>(write: boolean, request: () => Promise<Result>): Promise<Result> {
    const now = Date.now();
    const turn = Math.max(now, this.blockedUntil, write ? this.nextWrite : 0);
    if (turn - now > LONGEST_WAIT) throw new RateLimited(turn);
    if (write) this.nextWrite = turn + this.writeSpacingMs;
    if (turn > now) await sleep(turn - now);
    try {
      return await this.slots(() => {
        if (this.blockedUntil > Math.max(turn, Date.now())) throw new RateLimited(this.blockedUntil);
        return request();
      });
    } catch (error) {
      if (error instanceof RateLimited) this.blockedUntil = Math.max(this.blockedUntil, error.until);
      throw error;
    }
  }
}
