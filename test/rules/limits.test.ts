// The limits of docs/limits.md that pure code holds. The others are tested where they are enforced.
import { expect, test } from 'vitest';
import { readActions } from '../../domain/actions.js';
import { usefulEnd } from '../../domain/ci-log.js';
import { readMarker, withMarker } from '../../domain/markers.js';

const read = (actions: object[]) =>
  readActions(JSON.stringify({ actions }), { phase: 'respond', threads: {}, hasPullRequest: true });
const comments = (count: number, length = 1) => Array(count).fill({ type: 'post_comment', body: 'x'.repeat(length) });
const review = (count: number) => [
  { type: 'post_review', body: '', findings: Array(count).fill({ path: 'a', line: 1, body: 'Wrong.' }) },
];

test.for<[string, object[], object[], RegExp]>([
  ['actions', comments(200), comments(201), /at most 200 actions/],
  ['findings', review(100), review(101), /findings.*100/],
  ['text in all', comments(5, 59_000), comments(6, 59_000), /more than 300000 characters/],
])('%s up to the limit pass, and more are refused with it', ([, within, past, problem]) => {
  expect(read(within)).toHaveProperty('actions.length', within.length);
  expect(read(past)).toEqual({ problem: expect.stringMatching(problem) });
});

test('a post that is too long for GitHub is trimmed, and keeps its marker', () => {
  const post = withMarker('post', { key: 'k' }, 'word '.repeat(50_000));
  expect(post.length).toBeLessThanOrEqual(65_000);
  expect(readMarker(post)).toEqual({ kind: 'post', fields: { key: 'k' } });
});

test.for([
  ['many lines', 'noise\n'.repeat(500_000)],
  ['one long line', 'x'.repeat(3_000_000)],
])('a log of %s is cut to its end', ([, noise]) => {
  const end = usefulEnd(`${noise}\u001b[31mThe failure\u001b[0m`, (text) => text);
  expect([end.length <= 8000, end.split('\n').length <= 121, end.endsWith('The failure')]).toEqual([true, true, true]);
});
