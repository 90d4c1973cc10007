import type { ActionOf } from '../actions.js';
import type { Ci } from '../ci.js';
import { fingerprint } from '../fingerprint.js';
import { readMarker, withMarker, withoutMarker } from '../markers.js';
import { codeList, paragraphs, short } from './markdown.js';

export interface Description {
  issue: number;
  head: string;
  said: ActionOf<'push_changes'>;
  /** The policy's `verify` commands, which passed before the push. */
  verified: string[];
}

const SUMMARY = '## Summary';
const TEST_PLAN = '## Test plan';

export function descriptionText({ issue, said, verified }: Omit<Description, 'head'>): string {
  const checks = verified.length > 0 && `Passed in the sandbox before the push: ${codeList(verified)}.`;
  return paragraphs(
    `Closes #${issue}`,
    SUMMARY,
    said.summary || 'The author gave no summary.',
    TEST_PLAN,
    said.testPlan || 'The author gave no test plan.',
    checks,
  );
}

/**
 * The marker lists a fingerprint of each line that Drover wrote. Whatever else the current description holds was added
 * by a person, wherever they put it, and is kept below Drover's text.
 */
export function describePull(description: Description, current: string | null): string {
  const { ours, theirs } = split(current ?? '');
  const earlier = (heading: string, next: RegExp): string | undefined =>
    ours.split(`${heading}\n`)[1]?.split(next)[0]?.trim();
  const said = {
    ...description.said,
    summary: description.said.summary || earlier(SUMMARY, /^## Test plan$/m),
    testPlan: description.said.testPlan || earlier(TEST_PLAN, /^Passed in the sandbox before/m),
  };
  const text = descriptionText({ ...description, said });
  const wrote = text.split(/\r?\n/).filter(isWritten).map(lineMark).slice(0, 2000).join('.');
  return withMarker('pr', { issue: description.issue, head: description.head, wrote }, paragraphs(text, theirs));
}

const isWritten = (line: string): boolean => line.trim() !== '';
const lineMark = (line: string): string => fingerprint(line.trim());

function split(body: string): { ours: string; theirs: string } {
  const lines = body.split(/\r?\n/);
  const marker = lines.map(readMarker).find((found) => found?.kind === 'pr');
  let expected = marker?.fields.wrote?.split('.') ?? [];
  const ours: string[] = [];
  const theirs: string[] = [];
  let last = theirs;
  for (const line of lines.filter((it) => withoutMarker(it) === it)) {
    if (isWritten(line)) {
      // In order, so that a line as common as a code fence is claimed only where Drover wrote one.
      const index = expected.indexOf(lineMark(line));
      expected = expected.slice(index + 1);
      last = index < 0 ? theirs : ours;
    }
    last.push(line);
  }
  return { ours: ours.join('\n'), theirs: theirs.join('\n').trim() };
}

export function threadReply({ outcome, body }: ActionOf<'reply_thread'>, head: string | null): string {
  const opening = {
    fixed: head ? `**Fixed** in ${short(head)}.` : '**Fixed.**',
    dismissed: '**Not changed.**',
    escalated: '**This needs a person’s decision.**',
  }[outcome];
  return paragraphs(opening, body, '_This thread stays open for its reviewer to resolve._');
}

export function escalatedThreads(count: number): string {
  return `The author handed ${count === 1 ? 'a review thread' : `${count} review threads`} to a person. A writer’s reply resumes the work.`;
}

export function flakeNote(names: string[], head: string): string {
  return `${codeList(names)} failed on ${short(head)} and passed when rerun with no change, so it is flaky.`;
}

export const redPushFlag = 'CI has failed on three pushes in a row. The review waits until it is green.';

export const supervisorLines = {
  ready: 'The approvals are met and CI is green: this is ready to merge.',
  fix: (ci: Ci | null): string =>
    ci?.kind === 'red'
      ? `CI fails on ${short(ci.sha)}: ${codeList(ci.failing.map(({ name }) => name))}. Please fix it, and the review will follow.`
      : 'This conflicts with its base branch. Please merge the base in, and the review will follow.',
};

export const revertLines = {
  title: (pull: number): string => `Revert #${pull}`,
  broke: (pull: number, commit: string, failing: string[]): string =>
    `Merging #${pull} as ${short(commit)} turned the base branch red: ${codeList(failing)}.`,
  proposed: (number: number): string => `#${number} reverts it.`,
  impossible: (why: string): string =>
    `It could not be reverted automatically, as happens when later commits conflict with the revert: ${why}`,
  redBefore: 'CI fails on the merge commit, but it failed before the merge as well, so nothing was reverted.',
  unverified: (caveat: string): string => `The merge is not verified: ${caveat}`,
};
