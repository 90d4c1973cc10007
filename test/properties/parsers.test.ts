import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readActions } from '../../domain/actions.js';
import { mentions, readCommands } from '../../domain/commands.js';
import { readMarker, withMarker, withoutMarker } from '../../domain/markers.js';
import { inert, ownWords } from '../../domain/prose.js';
import { code, codeBlock, paragraphs } from '../../domain/wording/markdown.js';
import { holds } from './holds.js';

const LOADED = ['@drover', '@acme/team', '/drover retry', '/drover note ', 'Closes #1', '<!-- agent-plan:v1 -->'];
const SYNTAX = ['`', '```', '~~~', '\n', '\n\n', '\r\n', ' ', '    ', '> ', '- ', '\\', '-->', '|', '\uFEFF', '😀'];
const text = fc.string({ unit: fc.constantFrom(...LOADED, ...SYNTAX, 'word'), maxLength: 14, size: 'max' });
const anyText = fc.oneof(text, fc.string({ unit: 'binary' }));

/** What GitHub or Drover would act on. */
const liveParts = (markdown: string) => ownWords(markdown).match(/(?<![\w/])@\w|\bCloses #\d/g);

test('a marker reads back, and no value or text can change it', () => {
  holds(
    fc.property(anyText, anyText, (key, body) => {
      const post = withMarker('post', { key, round: 2 }, body);
      expect(readMarker(post)).toEqual({ kind: 'post', fields: { key: expect.any(String), round: '2' } });
      expect(withoutMarker(post)).toBe(body);
    }),
  );
});

test('a marker counts only on the first line', () => {
  holds(fc.property(anyText, (body) => readMarker(`\n${withMarker('plan', {}, body)}`) === null));
});

test('a post fits GitHub’s limit, and is cut between characters', () => {
  holds(
    fc.property(fc.integer({ min: 64_900, max: 65_100 }), (length) => {
      const post = withMarker('plan', {}, 'x'.repeat(length % 2) + '😀'.repeat(length / 2));
      return post.length <= 65_000 && post.isWellFormed();
    }),
  );
});

test('text that is quoted or fenced asks for nothing', () => {
  holds(
    fc.property(text, (said) => {
      for (const body of [codeBlock(said), `See ${code(`x${said}`)}`, said.replace(/^/gm, '> ')]) {
        expect([readCommands(body), mentions(body, 'drover')]).toEqual([[], false]);
      }
    }),
  );
});

test('line endings and a BOM change no command or mention', () => {
  holds(
    fc.property(text, (said) => {
      const clean = said.replaceAll(/\r|\uFEFF/g, '');
      const read = (body: string) => [readCommands(body).map(({ type }) => type), mentions(body, 'drover')];
      expect(read(`\uFEFF${clean.replaceAll('\n', '\r\n')}`)).toEqual(read(clean));
    }),
  );
});

test('an agent’s texts ping nobody and close nothing, alone or one after another', () => {
  holds(
    fc.property(text, text, (first, second) => {
      const post = paragraphs(inert(first.trim()), '## Test plan', inert(second.trim()));
      expect(liveParts(post)).toBeNull();
      expect(readMarker(post)).toBeNull();
    }),
  );
});

const TYPES = ['post_plan', 'push_changes', 'reply_thread', 'post_comment', 'escalate', 'approve', 'toString', 'merge'];
const field = fc.oneof({ weight: 4, arbitrary: text }, fc.jsonValue({ maxDepth: 2 }));
const action = fc.record(
  {
    type: fc.constantFrom(...TYPES),
    body: field,
    thread: fc.constantFrom('t', '__proto__'),
    outcome: fc.constant('fixed'),
  },
  { requiredKeys: ['type', 'body'] },
);
const file = fc.oneof(
  { weight: 4, arbitrary: fc.array(action, { maxLength: 3 }).map((actions) => JSON.stringify({ actions })) },
  fc.json(),
  anyText,
);

test('any file gives either a named problem, or the whole list of a reviewer’s own actions', () => {
  holds(
    fc.property(file, (json) => {
      const read = readActions(json, { phase: 'review', threads: { t: 'T' }, hasPullRequest: true });
      if ('problem' in read) return void expect(read.problem).toMatch(/action|more than one|must answer/);
      expect(read.actions).toHaveLength(JSON.parse(json).actions.length);
      for (const { type } of read.actions) expect(['approve', 'request_changes', 'escalate']).toContain(type);
    }),
  );
});
