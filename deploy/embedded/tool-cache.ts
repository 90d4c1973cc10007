import { constants } from 'node:fs';
import { access, lstat, mkdir, mkdtemp, readdir, rm, stat, symlink } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';

/** Puts a program somewhere under the empty `folder`, and returns its path. */
export type Install = (folder: string) => Promise<string>;

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

export function cachedPath(cacheDir: string, name: string): string {
  return resolve(cacheDir, 'bin', name);
}

/**
 * Each installer works in a folder of its own and then publishes it with one symbolic link, which is atomic. So there
 * is no lock to go stale, an interrupted install is never seen, and of two that race the first to finish is kept.
 */
export async function installOnce(cacheDir: string, name: string, install: Install): Promise<string> {
  const link = cachedPath(cacheDir, name);
  const bin = resolve(cacheDir, 'bin');
  const installs = resolve(cacheDir, 'installs', name);
  await mkdir(bin, { recursive: true });
  await mkdir(installs, { recursive: true });
  // A link whose program was deleted would stand in the way. It is looked for first, so that a link which another
  // installer publishes between the two looks is not taken for such a one.
  const wasLinked = await lstat(link).catch(() => null);
  if (await isProgram(link)) return link;
  if (wasLinked) await rm(link, { force: true });
  await removeAbandoned(installs);

  const folder = await mkdtemp(join(installs, 'v-'));
  try {
    await symlink(relative(bin, await install(folder)), link);
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    if (!(await isProgram(link))) throw error;
  }
  return link;
}

async function removeAbandoned(installs: string): Promise<void> {
  for (const entry of await readdir(installs)) {
    const folder = join(installs, entry);
    const found = await stat(folder).catch(() => null);
    if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) await rm(folder, { recursive: true, force: true });
  }
}
