// The operator's clone, of which only the last commit is used: a worker never sees uncommitted files either.
import { execa } from 'execa';
import type { Git } from '../../../activities/git/git.js';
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
  paths: string[];
  read(path: string): Promise<string>;
  writeBundle(file: string): Promise<void>;
}

/** The copy has no parent, so a shallow clone serves as well as a whole one. */
export async function copyHead(machineGit: Git, root: string, gitDir: string): Promise<Commit> {
  await machineGit.run(['init', '--quiet', '--bare', gitDir]);
  const git = machineGit.in(gitDir);
  await git.run(['fetch', '--quiet', '--depth=1', root, 'HEAD']);
  const author = ['-c', 'user.name=Drover', '-c', 'user.email=drover@localhost'];
  const sha = await git.line([...author, 'commit-tree', '-m', 'The last commit', 'FETCH_HEAD^{tree}']);
  const refs = ['refs/drover/head', 'refs/drover/base'];
  for (const ref of refs) await git.run(['update-ref', ref, sha]);
  return {
    paths: (await git.run(['ls-tree', '-rz', '--name-only', sha])).text.split('\0').filter(Boolean),
    read: (path) => git.line(['show', `${sha}:${path}`]),
    writeBundle: async (file) => void (await git.run(['bundle', 'create', '--quiet', file, ...refs])),
  };
}
