type Step = () => unknown;

/** Undoes what was started, last first, and all of it even if a step fails. */
export class Teardown {
  private readonly steps: Step[] = [];
  private running: Promise<void> | undefined;

  add(step: Step): void {
    this.steps.push(step);
  }

  readonly run = (): Promise<void> => (this.running ??= this.unwind());

  private async unwind(): Promise<void> {
    const step = this.steps.pop();
    if (!step) return;
    try {
      await step();
    } finally {
      await this.unwind();
    }
  }
}

/** Starts something of several parts. If one part fails, those before it are stopped. */
export async function assemble<Whole>(start: (teardown: Teardown) => Promise<Whole>): Promise<Whole> {
  const teardown = new Teardown();
  try {
    return await start(teardown);
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
