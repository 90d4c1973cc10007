import { readdir } from 'node:fs/promises';
import { setupFor } from '../../domain/stacks.js';
import { Ended } from './ending.js';
import { restoreDownloads } from './package-managers.js';
import { firstFailure, type Place } from './processes.js';
import type { Run } from './run.js';
import { heading } from './transcript.js';

/** Returns whether there was anything to do. */
export async function setUp(run: Run, place: Place): Promise<boolean> {
  const { setup } = run.spec;
  const commands = setup === 'auto' ? setupFor(await readdir(place.cwd)) : setup;
  if (commands.length === 0) return false;

  heading('Setup');
  await restoreDownloads(run);
  const detail = await firstFailure(commands, place);
  if (detail !== null) throw new Ended({ kind: 'setup-failed', detail });
  return true;
}
