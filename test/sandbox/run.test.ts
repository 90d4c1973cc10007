import { expect } from 'vitest';
import { onBothSandboxes } from '../support/sandboxes.js';
import { ASK_BROKER, sandboxTests } from './driver.js';

onBothSandboxes('a run', (kind) => {
  const test = sandboxTests(kind);

  test('gets its files, reaches its broker, and returns its answer and its commits', async ({ host }) => {
    const run = host.newRun(
      `cat "$DROVER_IN/prompt.md"; ${ASK_BROKER}; echo two >> a.txt; echo '{"actions":[]}' > "$DROVER_OUT/actions.json"`,
      { phase: 'execute' },
    );

    expect((await run.follow()).ending, run.transcript).toEqual({ kind: 'completed' });
    expect(run.lines).toEqual(expect.arrayContaining(['The brief.', 'hello']));
    expect(run.text('out/actions.json')).toBe('{"actions":[]}\n');
    expect(await run.committed('a.txt')).toBe('one\ntwo');
    expect(await host.list()).toEqual([]);
  });
});
