// Reads `.env`. The usual parsers skip a line that they cannot read and forget line numbers, and both matter here.
import { readFileSync } from 'node:fs';
import { SettingsError } from './settings-error.js';

export interface EnvEntry {
  value: string;
  line: number;
}

const BLANK = /[^\S\n]*(?:#.*)?\n/y;
const ASSIGNMENT =
  /[^\S\n]*(?:export +)?([\w.-]+)[^\S\n]*=(?:[^\S\n]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')[^\S\n]*(?:#.*)?|(?![^\S\n]*["'“”‘’])(.*))\n/y;

/** A missing file is an empty one. Of two lines with one name the later wins, as in a shell. */
export function readEnvFile(file: string): Map<string, EnvEntry> {
  const text = `${readText(file).replace(/\r\n?/g, '\n')}\n`;
  const entries = new Map<string, EnvEntry>();
  for (let at = 0, line = 1; at < text.length;) {
    BLANK.lastIndex = ASSIGNMENT.lastIndex = at;
    const [whole, name, doubleQuoted, singleQuoted, bare = ''] = BLANK.exec(text) ?? ASSIGNMENT.exec(text) ?? [];
    // The line is never quoted back, because it may hold a secret.
    if (whole === undefined) {
      throw new SettingsError(
        `${file}, line ${line}: this is not NAME=value. Put a value of several lines in straight quotes, ` +
          'close every quote, begin a comment with #, and save the file as UTF-8.',
      );
    }
    const unescaped = doubleQuoted?.replace(/\\([n"\\])/g, (_, character: string) => character.replace('n', '\n'));
    if (name) entries.set(name, { value: unescaped ?? singleQuoted ?? bare.replace(/\s#.*/, ''), line });
    at += whole.length;
    line += whole.split('\n').length - 1;
  }
  return entries;
}

function readText(file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    // A folder of that name is usually a Python environment.
    if (code === 'ENOENT' || code === 'EISDIR') return '';
    throw new SettingsError(`${file} cannot be read (${code ?? 'unknown cause'}).`, { cause });
  }
}
