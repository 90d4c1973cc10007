import type { Client } from '@temporalio/client';
import { connectTemporal } from '../services/temporal-client.js';
import type { Settings } from '../settings/settings.js';

/** All that an operation needs. The data folder is only read, and GitHub is never called. */
export interface Operator {
  temporal: Client;
  dataDir: string;
}

export async function operate<Result>(
  settings: Settings,
  operation: (operator: Operator) => Promise<Result>,
): Promise<Result> {
  const temporal = await connectTemporal(settings);
  try {
    return await operation({ temporal, dataDir: settings.dataDir });
  } finally {
    await temporal.connection.close();
  }
}
