// Transcripts and patches never enter Temporal, so they can be read only on the host that ran the run.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Operator } from './operator.js';

/** Null if there is no such file. */
export function readRunFile({ dataDir }: Operator, run: string, name: string): Promise<Buffer | null> {
  return readIfThere(join(dataDir, 'runs', run, name));
}

/** Says where to look instead, or is null if this data folder is that host's. */
export async function whereElse({ dataDir }: Operator, host: string | null): Promise<string | null> {
  const own = (await readIfThere(join(dataDir, 'host-id')))?.toString().trim();
  if (host === null || host === own) return null;
  return `It is on the host ${host}, and ${dataDir} is not that host’s data folder. Look there, or set DROVER_DATA_DIR.`;
}

function readIfThere(file: string): Promise<Buffer | null> {
  return readFile(file).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
    throw error;
  });
}
