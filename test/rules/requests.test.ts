import { expect, test } from 'vitest';
import { trustIn } from '../../domain/authority.js';
import { referencesAfter } from '../../domain/commands.js';
import { MINUTE } from '../../domain/duration.js';
import { requestsIn } from '../../domain/requests.js';
import { NOW, policy } from './builders.js';

const writer = { id: 1, login: 'writer', bot: false };

/** What one comment asks for: its commands, and `mention` if it is one. */
function asked(body: string, more = {}, allowedActors: string[] = []) {
  const comments = [{ id: 1, nodeId: 'c', body, at: NOW, author: writer, edit: null, marker: null, ...more }];
  const subject = { number: 1, body: '', author: null, labels: [], edits: [], comments };
  const reader = { policy: policy(), trust: trustIn(['Writer'], allowedActors), ownerId: null };
  return requestsIn({ subject, pull: null }, reader).flatMap(({ commands, intent }) => [
    ...commands.map((command) => Object.values(command).join(' ').trim()),
    ...(intent === 'mention' ? [intent] : []),
  ]);
}

test.each([
  ['field case 4: a command, CRLF and more text', '/drover retry\r\nIt was a flake.', ['retry']],
  ['a command as people type it', '\uFEFF  /Drover  Cancel.', ['cancel']],
  ['two commands', '/drover note Slow.\n/drover retry', ['note Slow.', 'retry']],
  ['a packet’s id, pasted as code', '/drover reject `p1`: too\nlong', ['reject p1 too\nlong']],
  ['an approval with no packet', '/drover approve', ['unknown']],
  ['a command in the middle of a line', 'Try /drover retry', []],
  ['a mention', 'Could you look, @Drover?', ['mention']],
  ['a mention right after code, behind a BOM', '\uFEFF`x`@drover', ['mention']],
  ['a longer name, a team and an address', '@drover-bot @drover/team me@drover.dev', []],
  ['field case 5: a code fence', '```\n@drover\n/drover retry\n```', []],
  ['field case 5: inline code', 'Write `@drover` to ask.', []],
  ['field case 5: a quote', '> @drover\n> /drover retry\n\nNo.', []],
  ['a comment in HTML', '<!--\n/drover retry @drover\n-->', []],
])('%s', (_, body, expected) => {
  expect(asked(body)).toEqual(expected);
});

test.each([
  ['a stranger', { author: { id: 2, login: 'stranger', bot: false } }],
  ['field case 6: a deleted account', { author: null }],
  ['field case 7: a bot', { author: { ...writer, bot: true } }],
  ['field case 7: Drover, under the writer’s token', { marker: { kind: 'post', fields: {} } }],
  ['an edit of an old comment', { edit: { at: NOW + 3 * MINUTE, actor: writer } }],
  ['an edit by somebody else', { edit: { at: NOW, actor: { ...writer, id: 3 } } }],
])('nothing is asked by %s', (_, comment) => {
  expect(asked('/drover retry\n@drover go', comment)).toEqual([]);
});

test('`allowedActors` narrows the writers', () => {
  expect([asked('@drover', {}, ['lead']), asked('@drover', {}, ['lead', 'writer'])]).toEqual([[], ['mention']]);
});

test.each([
  ['Blocked by #4', [4]],
  ['Text\r\n- [ ] **Blocked by:** #4, #7 and #9\r\n', [4, 7, 9]],
  ['This is not blocked by #4', []],
  ['```\nBlocked by #4\n```', []],
])('the blockers in %j', (body, numbers) => {
  expect(referencesAfter('blocked by', body)).toEqual(numbers);
});

test('lists nested deeper than the call stack are read all the same', () => {
  expect(referencesAfter('broken by', `Broken by #4\n\n${'> '.repeat(30_000)}`)).toEqual([4]);
  expect(asked(`@drover\n\n${'1. '.repeat(1500)}`)).toEqual(['mention']);
});
