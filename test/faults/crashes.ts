import { setTimeout as delay } from 'node:timers/promises';
import type { Service } from '../support/service.js';

/** Well inside the 15 s for which Drover waits for a reply, so that the kill finds the write still unanswered. */
const GATHER_MS = 4000;

/** Kills a worker and starts it again. A start is dear, so those who ask within a few seconds share one kill. */
export class Crashes {
  count = 0;
  /** Resolves once the worker is back from every kill that has been asked for. */
  recovered: Promise<void> = Promise.resolve();
  private next: Promise<void> | null = null;

  constructor(
    private readonly worker: Service,
    private readonly gatherMs = GATHER_MS,
  ) {}

  /** Resolves once the worker is dead. */
  kill = () => {
    if (this.next) return this.next;
    const killed = Promise.all([this.recovered, delay(this.gatherMs)]).then(() => {
      this.next = null;
      this.count++;
      return this.worker.kill();
    });
    this.recovered = killed.then(() => this.worker.start());
    return (this.next = killed);
  };
}
