import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

/** Rewrites the stretches of Markdown that are, or are not, one of the given kinds of node. */
function rewrite(
  markdown: string,
  kinds: Nodes['type'][],
  change: { inside: (text: string) => string; outside: (text: string) => string },
): string {
  let result = '';
  let done = 0;
  const visit = (node: Nodes): void => {
    if (kinds.includes(node.type)) {
      const start = node.position?.start.offset ?? done;
      const end = node.position?.end.offset ?? done;
      result += change.outside(markdown.slice(done, start)) + change.inside(markdown.slice(start, end));
      done = end;
    } else if ('children' in node) node.children.forEach(visit);
  };
  visit(fromMarkdown(markdown));
  return result + change.outside(markdown.slice(done));
}

/** What the writer said in their own voice: code, quotes and HTML are masked, and every offset stays the same. */
export function ownWords(markdown: string): string {
  return rewrite(markdown, ['code', 'inlineCode', 'blockquote', 'html'], {
    inside: (text) => text.replace(/[^\r\n]/g, '·'),
    outside: (text) => text,
  });
}

const BREAK = '\u200b';
const MENTION = /(?<![\w/])(@|&#0*64;|&#x0*40;|&commat;)(?=[\w&])/gi;
const CLOSING = /\b(clos|fix|resolv)(?=(?:e[sd]?)?[*_\s:]+\[?(?:[\w.-]+\/[\w.-]+#|#|GH-|https?:\/\/\S+\/issues\/)\d)/gi;

/**
 * Outside text, made safe for Drover to post. It reads the same, but a zero-width space keeps it from pinging anyone,
 * closing an issue or passing for a marker. Code is left as it is, because people copy it and GitHub ignores it.
 */
export function inert(markdown: string): string {
  return rewrite(markdown.replace(/^\uFEFF/, ''), ['code', 'inlineCode'], {
    inside: (text) => text,
    outside: (text) =>
      text.replace(MENTION, `$1${BREAK}`).replace(CLOSING, `$1${BREAK}`).replaceAll('<!--', `<${BREAK}!--`),
  });
}

/** A title is not Markdown, and becomes the subject of a commit, so backticks shield nothing in it. */
export function inertTitle(title: string): string {
  return title.replace(/\s+/g, ' ').trim().replace(CLOSING, `$1${BREAK}`);
}
