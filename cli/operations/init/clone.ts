// The operator's clone, of which only the last commit is used: a worker never sees uncommitted files either.
import { execa } from 'execa';
import type { Mirror } from '../../../activities/git/mirror.js';
import { SettingsError } from '../../settings/settings-error.js';

export async function rootOf(folder: string): Promise<string> {
  const git = (...args: string[]): Promise<{ stdout: string; stderr: string; failed: boolean }> =>
    execa('git', ['-C', folder, 'rev-parse', ...args], { reject: false });
  const top = await git('--show-toplevel');
  if (top.failed) throw new SettingsError(`Run this in a clone of the repository, or name one.\n${top.stderr}`.trim());
  if ((await git('--verify', 'HEAD')).failed)
    throw new SettingsError(`${top.stdout} has no commit yet. Make one first.`);
  return top.stdout;
}

export interface Commit {
  mirror: Mirror;
  sha: string;
}

/** The copy has no parent, so a shallow clone serves as well as a whole one. */
export async function copyHead(root: string, mirror: Mirror): Promise<Commit> {
  await mirror.git.run(['fetch', '--quiet', '--depth=1', root, 'HEAD']);
  const author = ['-c', 'user.name=Drover', '-c', 'user.email=drover@localhost'];
  const sha = await mirror.git.line([...author, 'commit-tree', '-m', 'The last commit', 'FETCH_HEAD^{tree}']);
  return { mirror, sha };
}

/** Trimmed. Null if the commit has no such file. */
export async function readFrom({ mirror, sha }: Commit, path: string): Promise<string | null> {
  const { text, code } = await mirror.git.run(['cat-file', 'blob', `${sha}:${path}`], { answers: [128] });
  return code === 0 ? text.trim() : null;
}
