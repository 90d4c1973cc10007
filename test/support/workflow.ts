import type { Status } from '../../domain/status.js';
import type { Repo } from './repo.js';
import { unlessNotFound } from './temporal.js';

/** A workflow as an operator reaches it. It need not exist yet. */
export class Workflow<Answer = Status> {
  constructor(
    private readonly repo: Repo,
    readonly id: string,
  ) {}

  get handle() {
    return this.repo.stack.temporal.client.workflow.getHandle(this.id);
  }

  async exists() {
    return (await this.repo.stack.temporal.describe(this.id)) !== null;
  }

  /** The answer to the `status` query, once there is one that matches. */
  status(matches: (status: Answer) => unknown = () => true) {
    const look = async () => {
      const status = await unlessNotFound(this.handle.query<Answer>('status'));
      return status && matches(status) ? status : null;
    };
    return this.repo.until(`a status of ${this.id} with ${matches}`, look, { everyMs: 300 });
  }

  signal(name: string, ...input: unknown[]) {
    return this.handle.signal(name, ...input);
  }

  /** Through the real `temporal` command. */
  async signalFromCli(name: string, ...input: unknown[]) {
    const inputs = input.flatMap((value) => ['--input', JSON.stringify(value)]);
    await this.repo.stack.temporal.cli('workflow', 'signal', '--workflow-id', this.id, '--name', name, ...inputs);
  }

  /** Waits for the workflow to end, and says how, such as `COMPLETED`. */
  ended() {
    const look = async () => {
      const name = (await this.repo.stack.temporal.describe(this.id))?.status.name;
      return name !== 'RUNNING' && name;
    };
    return this.repo.until(`the end of ${this.id}`, look, { everyMs: 300 });
  }
}
