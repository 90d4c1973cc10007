import { ownWords } from './prose.js';

export type Command =
  | { type: 'cancel' | 'retry' | 'review' | 'resume-merge' }
  | { type: 'approve'; packet: string }
  | { type: 'reject'; packet: string; why: string }
  | { type: 'note'; text: string }
  | { type: 'unknown' };

const COMMAND = /^[ \t]*\/drover(?![^\s])[^\r\n]*/gim;
const MAX_ARGUMENT = 4000;

/** Each command starts a line. A reason or a note runs on to the next command, or to the end of the comment. */
export function readCommands(body: string): Command[] {
  const text = body.replace(/^\uFEFF/, '');
  const starts = [...ownWords(text).matchAll(COMMAND)].map((match) => match.index);
  return starts.map((start, index) => parse(text.slice(start, starts[index + 1]).trim()));
}

function parse(text: string): Command {
  const [, word = '', rest = ''] = /^\S+[^\S\r\n]*(\S*)\s*(.*)$/s.exec(text) ?? [];
  const [, packet = '', why = ''] = /^`?([\w-]*)`?[:,.]?\s*(.*)$/s.exec(rest) ?? [];
  const type = word.toLowerCase().replace(/[.,:!]$/, '');
  switch (type) {
    case 'cancel':
    case 'retry':
    case 'review':
    case 'resume-merge':
      return { type };
    case 'approve':
      return packet ? { type, packet } : { type: 'unknown' };
    case 'reject':
      return packet ? { type, packet, why: why.slice(0, MAX_ARGUMENT) } : { type: 'unknown' };
    case 'note':
      return rest ? { type, text: rest.slice(0, MAX_ARGUMENT) } : { type: 'unknown' };
    default:
      return { type: 'unknown' };
  }
}

/** `name` is a GitHub login, so it holds nothing that a pattern would read as syntax. */
export function mentions(body: string, name: string): boolean {
  return new RegExp(`(?<![\\w/@.-])@${name}(?![\\w/-])`, 'i').test(ownWords(body));
}

/** The numbers on lines such as `Blocked by #4, #7` or `- Broken by: #12`. */
export function referencesAfter(phrase: 'blocked by' | 'broken by', body: string): number[] {
  const line = new RegExp(`^[-*+_ \\t]*(?:\\[[ x]\\] )?${phrase}[*_: \\t]*((?:#\\d{1,9}\\b(?:[, \\t&]|and)*)+)`, 'gim');
  const lists = [...ownWords(body).matchAll(line)].map((match) => match[1] ?? '');
  return [...new Set(lists.flatMap((list) => list.match(/\d+/g) ?? []).map(Number))];
}
