/**
 * Aborts after the time, or with `signal`. Not `AbortSignal.timeout`: inside `AbortSignal.any`, Node.js 20 may collect
 * that one as garbage, and it then never fires.
 */
export function timeLimit(ms: number, signal?: AbortSignal): AbortSignal {
  const timer = new AbortController();
  setTimeout(() => timer.abort(new DOMException(`no answer in ${ms / 1000} s`, 'TimeoutError')), ms).unref();
  return signal ? AbortSignal.any([signal, timer.signal]) : timer.signal;
}
