/**
 * Gives `work` a signal that aborts after the time, or with `signal`. Not `AbortSignal.timeout`: inside
 * `AbortSignal.any`, Node.js 20 may collect that one as garbage, and it then never fires.
 */
export async function withTimeLimit<Result>(
  ms: number,
  signal: AbortSignal | undefined,
  work: (limit: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const overdue = new AbortController();
  const timer = setTimeout(() => overdue.abort(new DOMException(`no answer in ${ms / 1000} s`, 'TimeoutError')), ms);
  try {
    return await work(signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal);
  } finally {
    // A timer keeps the activity that set it in memory, with all of its input.
    clearTimeout(timer);
  }
}
