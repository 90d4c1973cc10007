import { expect, onTestFinished, test } from 'vitest';
import { startGitLauncher } from '../../activities/git/git-launcher.js';
import { Git, GitError } from '../../activities/git/git.js';
import { until } from '../support/until.js';

function start() {
  const deaths: Error[] = [];
  const launcher = startGitLauncher((error) => deaths.push(error));
  onTestFinished(launcher.stop);
  const git = new Git({ PATH: process.env.PATH }, launcher.spawn);
  const shell = (script: string) => git.line(['-c', `alias.sh=!${script}`, 'sh']);
  const launcherPid = async () => Number(await shell('ps -o ppid= -p $PPID'));
  return { git, shell, launcherPid, deaths };
}

test('git is started by another process, and its input, output and failure come through', async () => {
  const { git, launcherPid } = start();

  expect(await launcherPid()).not.toBe(process.pid);
  expect(await git.line(['stripspace'], { input: 'größer  \n\n' })).toBe('größer');
  await expect(git.run(['no-such-command'])).rejects.toThrow(GitError);
});

test('a command fails if the launcher dies under it, and the next one runs', async () => {
  const { git, shell, launcherPid } = start();

  await expect(shell(`kill -KILL ${await launcherPid()}`)).rejects.toThrow('exited unexpectedly');
  expect(await git.line(['version'])).toMatch(/^git version/);
});

test('a launcher that dies while idle is reported and replaced', async () => {
  const { launcherPid, deaths } = start();
  const first = await launcherPid();
  process.kill(first, 'SIGKILL');
  await until('the report', () => deaths.length);

  expect(await launcherPid()).not.toBe(first);
});
