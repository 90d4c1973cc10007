import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface Folders {
  in: string;
  out: string;
  work: string;
  home: string;
}

export function required(env: NodeJS.ProcessEnv, name: string): string {
  const value = env[name];
  if (!value) throw new Error(`${name} is not set. This program is started by a Drover worker.`);
  return value;
}

export function foldersFrom(env: NodeJS.ProcessEnv): Folders {
  return {
    in: required(env, 'DROVER_IN'),
    out: required(env, 'DROVER_OUT'),
    work: required(env, 'DROVER_WORK'),
    home: required(env, 'HOME'),
  };
}

/** The agent can write there too, and may have left a link or a folder under the name. */
export async function clearOutput(folders: Folders, name: string): Promise<string> {
  const path = join(folders.out, name);
  await rm(path, { recursive: true, force: true });
  return path;
}

export async function writeOutput(folders: Folders, name: string, text: string): Promise<void> {
  await writeFile(await clearOutput(folders, name), text);
}
