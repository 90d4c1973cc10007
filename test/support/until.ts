import { setTimeout as delay } from 'node:timers/promises';

export interface Patience {
  timeoutMs?: number;
  everyMs?: number;
  /** Added to the error when the time runs out. */
  explain?: () => string | Promise<string>;
}

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/** Looks until it finds something, and returns that. */
export async function until<T>(what: string, look: () => T | Promise<T>, patience: Patience = {}): Promise<Truthy<T>> {
  const { timeoutMs = Number(process.env.SCENARIO_WAIT_SECONDS ?? 120) * 1000, everyMs = 25, explain } = patience;
  // Made now, so that its stack names the line of the test.
  const timeout = new Error(`Waited ${timeoutMs / 1000} s for ${what}.`);
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await look();
    if (found) return found as Truthy<T>;
    if (Date.now() > deadline) break;
    await delay(everyMs);
  }
  timeout.message += `\n${(await explain?.()) ?? ''}`;
  throw timeout;
}
