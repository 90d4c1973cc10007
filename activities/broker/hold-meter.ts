// One broker at a time keeps a run's meter. Two would each count the budget without the other's calls.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { lock } from 'proper-lockfile';

export interface Hold {
  /** Aborts if the holder stalled and another took its place. */
  lost: AbortSignal;
  release(): Promise<void>;
}

/** How long the hold of a killed worker stands. */
const STALE_MS = 3000;
const POLL_MS = 50;

export async function holdMeter(file: string, signal?: AbortSignal): Promise<Hold> {
  await mkdir(dirname(file), { recursive: true });
  const lost = new AbortController();
  const onCompromised = (): void => lost.abort(new Error('Another worker has taken this run over.'));
  for (;;) {
    try {
      const release = await lock(file, { stale: STALE_MS, realpath: false, onCompromised });
      return { lost: lost.signal, release: () => release().catch(() => undefined) };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await delay(POLL_MS, null, { signal });
    }
  }
}
