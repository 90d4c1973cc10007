// Shows every line of a patch. A parser would drop what it has no field for, such as a change of mode.
import { type Html, html, type Part } from '../html.js';

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', ' ': 'kept' };

export function diff(patch: string): Part {
  // Every line of a file's content has a prefix, so none can pass for this one.
  const files = `\n${patch.replace(/\n$/, '')}`.split('\ndiff --git ').filter(Boolean);
  return files.map((text) => file(text.split('\n')));
}

function file([names = '', ...lines]: string[]): Html {
  const first = lines.findIndex((line) => HUNK.test(line));
  const [header, content] = first < 0 ? [lines, []] : [lines.slice(0, first), lines.slice(first)];
  const count = (sign: string): number => content.filter((line) => line.startsWith(sign)).length;
  let [before, after] = [0, 0];

  const rows = content.map((line) => {
    const hunk = HUNK.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const kind = KINDS[line.charAt(0)];
    if (!kind) return row('note', null, null, line);
    return row(kind, kind !== 'added' && before++, kind !== 'removed' && after++, line);
  });
  const notes = header.filter((line) => !/^(index|---|\+\+\+) /.test(line));
  return html`<details class="file" open>
    <summary>
      <code>${names.replace(/^a\/(.+) b\/\1$/, '$1')}</code>
      <span class="good">+${count('+')}</span> <span class="bad">−${count('-')}</span>
    </summary>
    ${notes.map((line) => row('note', null, null, line))}${rows}
  </details>`;
}

function row(kind: string, before: Part, after: Part, line: string): Html {
  return html`<div class="line ${kind}"><i>${before}</i><i>${after}</i><code>${line}</code></div>`;
}
