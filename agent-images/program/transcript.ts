// Standard output is the run's transcript, written for a person.
import { stripVTControlCharacters } from 'node:util';

const EXCERPT_LINES = 12;
const EXCERPT_WIDTH = 300;

// A reader that went away must not end the run.
process.stdout.on('error', () => undefined);

export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function say(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

export function heading(title: string): void {
  say(`\n== ${title}`);
}

/** The start of what a tool was given or gave back, indented under the line that names it. */
export function excerpt(text: string): void {
  if (!text.trim()) return;
  const lines = text.trimEnd().split('\n');
  const shown = lines
    .slice(0, EXCERPT_LINES)
    .map((line) => (line.length > EXCERPT_WIDTH ? `${line.slice(0, EXCERPT_WIDTH)}…` : line));
  if (lines.length > shown.length) shown.push(`… ${lines.length - shown.length} more lines`);
  say(shown.map((line) => `    ${line}`).join('\n'));
}

export function toolCall(tool: string, input: string): void {
  const [first = '', ...rest] = input.split('\n');
  say(`> ${tool}: ${first.slice(0, EXCERPT_WIDTH)}`);
  excerpt(rest.join('\n'));
}
