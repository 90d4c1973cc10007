import { expect, test } from 'vitest';
import { html, outward, type Part } from '../../cli/console/html.js';
import { markdown } from '../../cli/console/markdown.js';
import { chart } from '../../cli/console/pages/chart.js';
import { diff } from '../../cli/console/pages/diff.js';
import type { LedgerRow } from '../../domain/ledger.js';

const markupOf = (part: Part) => html`${part}`.markup;

test('a reason keeps its code, and gains no link, image or element', () => {
  const markup = markupOf(markdown('Run `a<b`. [x](javascript:1) ![y](http://y.example) <b>z</b> <http://z.example>'));
  expect(markup.match(/<\w+/g)).toEqual(['<p', '<code']);
  expect(markup).toContain('[x](javascript:1) ![y](http://y.example) &#60;b&#62;z');
});

test('only a web address becomes a link, and it cannot leave its attribute', () => {
  expect(outward('javascript:1', 'Plan')).toBe('Plan');
  expect(markupOf(outward('https://a.example/" onclick="', 'Plan'))).toContain('/&#34; onclick=&#34;"');
});

test('a diff numbers its lines, and shows what looks like a header and what has no lines', () => {
  const patch = [
    ...['diff --git a/a b.md b/a b.md', 'index 1..2 100644', '--- a/a b.md', '+++ b/a b.md', '@@ -7,2 +9,3 @@'],
    ...[' kept', '--- was a rule', '+++ is a rule', '+diff --git a/x b/x', '\\ No newline at end of file'],
    ...['diff --git a/run b/run', 'old mode 100644', 'new mode 100755', ''],
  ];
  const markup = markupOf(diff(patch.join('\n')));
  const lines = [...markup.matchAll(/line (\w+)"><i>(\d*)<\/i><i>(\d*)<\/i><code>(.*?)</g)];

  expect([...markup.matchAll(/<summary>\s*<code>(.*?)</g)].map(([, name]) => name)).toEqual(['a b.md', 'run']);
  expect(lines.map((line) => line.slice(1).join('|'))).toEqual([
    'note|||@@ -7,2 +9,3 @@',
    'kept|7|9| kept',
    'removed|8||--- was a rule',
    'added||10|+++ is a rule',
    'added||11|+diff --git a/x b/x',
    'note|||\\ No newline at end of file',
    'note|||old mode 100644',
    'note|||new mode 100755',
  ]);
});

test('the chart adds up each pull request, and never shows an unknown cost as a whole one', () => {
  const row = (issue: number, costUsd: number | null, rest: Partial<LedgerRow> = {}) =>
    ({
      repository: 'a/b',
      issue,
      pullRequest: issue + 10,
      costUsd,
      outcome: null,
      afterMerge: null,
      ...rest,
    }) as LedgerRow;
  const merged = { outcome: 'merged-as-is' } as const;
  const markup = markupOf(
    chart([
      ...[row(1, 1, merged), row(2, null), row(1, 3, merged), row(2, 2)],
      ...[row(3, 1, { ...merged, afterMerge: 'reverted' }), row(4, 0, { pullRequest: null })],
    ]),
  );

  expect([...markup.matchAll(/<title>(.*?)<[^]*?height="(\d+)"/g)].map((bar) => bar.slice(1))).toEqual([
    ['a/b#1: $4.00, merged', '170'],
    ['a/b#2: at least $2.00, open', '85'],
    ['a/b#3: $1.00, reverted or broken', '43'],
    ['a/b#4: $0.00, no pull request', '2'],
  ]);
});
