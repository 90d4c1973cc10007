import parseDiff from 'parse-diff';
import type { Git } from './git.js';

export interface FileChange {
  /** Both of them, for a rename. */
  paths: string[];
  added: number;
  deleted: number;
}

const PLAIN = ['--no-ext-diff', '--no-textconv', '--find-renames'];

/** `base...head` leaves out whatever was merged in from the base. */
export async function changedFiles(git: Git, range: string): Promise<FileChange[]> {
  const { text } = await git.run(['diff', ...PLAIN, '--numstat', '-z', range]);
  return [...text.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)].map(
    ([, added, deleted, from, path = '']) => ({
      paths: from ? [from, path] : [path],
      added: Number(added) || 0,
      deleted: Number(deleted) || 0,
    }),
  );
}

export async function diffText(git: Git, range: string, context: number): Promise<string> {
  return (await git.run(['diff', ...PLAIN, `--unified=${context}`, range])).text;
}

/** For `git apply`. */
export async function patchText(git: Git, range: string): Promise<string> {
  return (await git.run(['diff', ...PLAIN, '--binary', range])).text;
}

/** Whether GitHub would take an inline comment there: it must be within the diff as GitHub shows it. */
export async function commentable(git: Git, range: string): Promise<(at: { path: string; line: number }) => boolean> {
  const files = parseDiff(await diffText(git, range, 3));
  return ({ path, line }) =>
    files.some(
      ({ to, chunks }) =>
        to === path && chunks.some(({ newStart, newLines }) => line >= newStart && line < newStart + newLines),
    );
}

/** What each commit adds, its message included. A secret that a later commit removes is still in the history. */
export async function* additions(
  git: Git,
  tip: string,
  known: string[],
): AsyncGenerator<{ commit: string; path: string; text: string }> {
  const listing = await git.line(['rev-list', '--parents', tip, '--not', ...known]);
  for (const [commit = '', ...parents] of listing
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '))) {
    yield { commit, path: '(commit message)', text: await git.line(['cat-file', 'commit', commit]) };
    const { text } = await git.run(['show', ...PLAIN, '--text', '--unified=0', '--format=', commit]);
    // A merge has a column for each parent, and a line is new only if no parent has it.
    const added = '+'.repeat(Math.max(parents.length, 1));
    for (const file of text.split(/(?:^|\n)diff --(?:git|cc) /)) {
      const path = /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(file)?.[1];
      const lines = file.split('\n').filter((line) => line.startsWith(added));
      if (path) yield { commit, path, text: lines.map((line) => line.slice(added.length)).join('\n') };
    }
  }
}
