// The pinned agent CLIs for bubblewrap, which has no image to hold them.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { UserError } from '../../domain/user-error.js';
import { packageFile } from '../package-file.js';

export interface AgentClis {
  /** Holds all that the CLIs need. `bin` is inside it. */
  root: string;
  bin: string;
  /** What a sandbox sees as `/opt/drover/skills`. */
  skills: string;
}

interface Options {
  cacheDir: string;
  onProgress?: (line: string) => void;
}

const PINS = packageFile('agent-images', 'clis');
const installing = new Map<string, Promise<void>>();

export async function ensureAgentClis({ cacheDir, onProgress }: Options): Promise<AgentClis> {
  const lockfile = await readFile(join(PINS, 'package-lock.json'));
  const version = createHash('sha256').update(lockfile).digest('hex').slice(0, 12);
  const root = resolve(cacheDir, 'agent-clis', `${version}-${process.arch}`);
  if (!existsSync(root)) {
    const pending = installing.get(root) ?? install(root, onProgress).finally(() => installing.delete(root));
    installing.set(root, pending);
    await pending;
  }
  return { root, bin: join(root, 'node_modules', '.bin'), skills: packageFile('agent-images', 'skills') };
}

/** Published by one rename, so half an install is never seen, and of two processes that race the first is kept. */
async function install(root: string, onProgress: Options['onProgress']): Promise<void> {
  onProgress?.('Installing the pinned Claude Code and Codex, once (about 700 MB)…');
  await mkdir(dirname(root), { recursive: true });
  const draft = await mkdtemp(`${root}.draft-`);
  try {
    const folder = join(draft, 'clis');
    await cp(PINS, folder, { recursive: true });
    const flags = ['--no-audit', '--no-fund', '--include=optional', '--ignore-scripts=false'];
    const npm = await execa('npm', ['ci', ...flags], { cwd: folder, reject: false });
    if (npm.failed) throw new UserError(`npm could not install the agent CLIs.\n${npm.stderr || npm.shortMessage}`);
    await rename(folder, root);
  } catch (error) {
    if (!existsSync(root)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
