import type { Redact } from './redact.js';

const MAX_LINES = 120;
const MAX_LENGTH = 8000;

// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\u001b\[[0-?]*[ -/]*[@-~]|[\u0000-\u0008\u000b-\u001f\uFEFF]/g;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm;
const TEST_COUNT = /\b\d+ (?:tests? )?(?:passed|passing)\b|^(?:#|ℹ) (?:tests|pass|fail) \d+|\bTests run: \d+/;

function linesOf(log: string, redact: Redact): string[] {
  return redact(log.replace(TERMINAL_CODES, '').replace(TIMESTAMP, '')).trimEnd().split('\n');
}

/** The lines that lead up to the failure. Actions goes on logging its clean-up after the last error. */
export function usefulEnd(log: string, redact: Redact): string {
  const lines = linesOf(log, redact);
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  const upToFailure = lastError < 0 ? lines : lines.slice(0, lastError + 1);
  return upToFailure.slice(-MAX_LINES).join('\n').slice(-MAX_LENGTH);
}

/** The closing lines of the common test runners. */
export function testCounts(log: string, redact: Redact): string {
  return linesOf(log, redact)
    .filter((line) => TEST_COUNT.test(line))
    .slice(-5)
    .map((line) => line.trim().slice(0, 200))
    .join('\n');
}
