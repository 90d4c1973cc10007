import { randomBytes } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** A host is its data folder: whichever worker opens the folder answers for the runs and commits in it. */
export async function hostIdOf(dataDir: string): Promise<string> {
  await mkdir(join(dataDir, 'runs'), { recursive: true, mode: 0o700 });
  const file = join(dataDir, 'host-id');
  const id = randomBytes(6).toString('hex');
  // A link fails if the file exists, and never shows it half written.
  await writeFile(`${file}.${id}`, id);
  await link(`${file}.${id}`, file).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  });
  await rm(`${file}.${id}`);
  return (await readFile(file, 'utf8')).trim();
}
