// A run, and the commits that it makes, stay on one host for as long as that host answers.
import { waits } from '../domain/wording/reasons.js';
import { nobodyAnswered, onHost } from './calls.js';
import type { Work } from './work.js';

export const HOST_LOST = Symbol('host lost');

export async function claimHost(work: Work): Promise<string> {
  const { host, kept } = work.state;
  if (host !== null && Object.keys(kept).length > 0) return host;
  for (;;) {
    try {
      return await onHost('Find a host', work.look.pace, null).claimHost();
    } catch (error) {
      if (!nobodyAnswered(error)) throw error;
      work.explain(waits.host, true);
      await work.wait('a host', Date.now());
    }
  }
}

/** Silence may only mean that the host is busy, or that all of Drover was down. It is lost if it ignores a ping too. */
export async function whileHostAnswers<Result>(
  work: Work,
  host: string,
  call: () => Promise<Result>,
): Promise<Result | typeof HOST_LOST> {
  const answered = async <Value>(reply: Promise<Value>): Promise<{ value: Value } | null> => {
    try {
      return { value: await reply };
    } catch (error) {
      if (nobodyAnswered(error)) return null;
      throw error;
    }
  };
  do {
    const reply = await answered(call());
    if (reply) return reply.value;
  } while (await answered(onHost('Ping the host', work.look.pace, host).claimHost()));

  work.state = { ...work.state, host: null, kept: {} };
  return HOST_LOST;
}
