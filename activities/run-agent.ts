import { cancellationSignal } from '@temporalio/activity';
import type { RunOutcome } from '../domain/rules/run-outcome.js';
import type { Lease } from '../domain/run-record.js';
import { workflowIdOf } from '../domain/subject.js';
import { openBroker } from './broker/broker.js';
import type { HostClients } from './clients.js';
import { collectRun } from './collect-run.js';
import { NotStarted, prepareRun, type RunRequest } from './prepare-run.js';
import { METER_FILE, RunFolder } from './run-folder.js';

export type RunReply = RunOutcome | { notStarted: NotStarted['why'] };

/** Creates the run's sandbox, or adopts it, or returns its saved outcome. Cancelling this only lets go: see `stopRun`. */
export async function runAgent(clients: HostClients, request: RunRequest): Promise<RunReply> {
  const { subject, lease } = request;
  const folder = new RunFolder(clients.dataDir, lease.id);
  const saved = await folder.load('outcome');
  if (saved) return saved;

  await folder.create();
  const broker = await openBroker({
    ...clients.broker,
    ...(lease.kind === 'review' && { allowHosts: [], registries: {} }),
    ...(lease.kind === 'repro' && { providers: {} }),
    budgetUsd: lease.budgetUsd,
    meterFile: folder.file(METER_FILE),
  });
  try {
    const result = await clients.sandbox
      .run({
        name: lease.id,
        folder: folder.path,
        labels: {
          repository: subject.repo.name,
          issue: String(subject.number),
          phase: lease.kind,
          round: String(lease.round),
          workflow: workflowIdOf(subject),
        },
        brokerSocket: broker.socket,
        prepare: () => prepareRun(clients, request, folder),
        detach: cancellationSignal(),
      })
      .finally(() => broker.close());
    return (await collectRun(clients, folder, lease, result)) ?? { notStarted: { kind: 'outdated' } };
  } catch (error) {
    if (error instanceof NotStarted) return { notStarted: error.why };
    throw error;
  }
}

/** Ends a run and reports what it spent and made. Null if it never started. */
export async function stopRun(clients: HostClients, lease: Lease): Promise<RunOutcome | null> {
  const folder = new RunFolder(clients.dataDir, lease.id);
  await folder.create();
  await clients.sandbox.stop({ name: lease.id, folder: folder.path });
  return (
    (await folder.load('outcome')) ??
    collectRun(clients, folder, lease, { ending: { kind: 'stopped' }, turns: null, deniedTools: [] })
  );
}

/** Whichever host answers gets the run. Sent to one host's own queue, it is a ping. */
export function claimHost({ host }: HostClients): Promise<string> {
  return Promise.resolve(host);
}
