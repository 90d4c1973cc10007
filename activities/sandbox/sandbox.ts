import type { RunResult } from '../../domain/run-spec.js';

export interface SandboxRun {
  /** Unique, and the same on every try: lower-case letters, digits and dashes. */
  name: string;
  /** The run's folder on the host. The caller fills `in/`; the sandbox delivers `out/` and `transcript.log`. */
  folder: string;
  /** Repository, issue, phase, round and workflow id, for people and for the sweep of orphans. */
  labels: Record<string, string>;
  /** The Unix socket of the run's broker, which is the sandbox's only way out. */
  brokerSocket: string;
  /** Fills `in/`. Called only when the run is neither live nor finished. */
  prepare: () => Promise<void>;
  /** Lets go of the run and rejects. The run itself goes on. */
  detach: AbortSignal;
}

export interface Sandbox {
  readonly kind: 'docker' | 'bubblewrap';
  /** Creates the run, or adopts it if it is live, or returns its saved result. Leaves only the folder behind. */
  run(run: SandboxRun): Promise<RunResult>;
  /** Ends a run within seconds, delivering what it has made so far. Does nothing if there is no such run. */
  stop(run: Pick<SandboxRun, 'name' | 'folder'>): Promise<void>;
  /** The runs of this data folder that still hold a container or a supervisor. */
  list(): Promise<Pick<SandboxRun, 'name' | 'folder' | 'labels'>[]>;
}
