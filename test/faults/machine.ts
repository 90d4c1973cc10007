// Parts of a machine that a test may break, because they are its own. Both need root.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../activities/package-file.js';
import { TOOLS } from '../support/temporal.js';

export const isRoot = process.platform === 'linux' && process.getuid!() === 0;
export const hasDockerd = isRoot && !(await execa('sh', ['-c', 'command -v dockerd'], { reject: false })).failed;

export async function smallDisk() {
  const path = await mkdtemp(join(tmpdir(), 'drover-disk-'));
  const ballast = join(path, 'ballast');
  await execa('mount', ['-t', 'tmpfs', '-o', 'size=128m', 'tmpfs', path]);
  return {
    path,
    /** It ends when the disk refuses more. */
    fill: () =>
      execa('dd', ['if=/dev/zero', `of=${ballast}`, 'bs=64k', 'oflag=append', 'conv=notrunc'], { reject: false }),
    free: () => rm(ballast),
    async close() {
      await execa('umount', ['--lazy', path]);
      await rm(path, { recursive: true });
    },
  };
}

/** Its images are kept in the tool cache, so only the first start builds them. */
export async function ownEngine() {
  const folder = join(TOOLS.cacheDir, 'fault-engine');
  const call = (line: string) =>
    execa('bash', ['-c', `. "$0"; engine_dir=$1; ${line}`, packageFile('.ci/docker.sh'), folder]);
  const start = () => call('start_docker "$1"');
  const stop = () => call('stop_docker');
  await start();
  return {
    settings: { DOCKER_HOST: `unix://${folder}/docker.sock`, DROVER_BASE_IMAGE: 'drover-test-base' },
    restart: () => stop().then(start),
    close: stop,
  };
}
