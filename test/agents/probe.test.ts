import { test } from 'vitest';
import { answer, CLIS, modelThat, runAgent, shell } from './driver.js';
test.for(CLIS.flatMap((a) => ['execute', 'plan', 'review'].map((p) => [a, p])))('probe', async ([agent, phase]) => {
  const model = await modelThat(
    shell('echo two > a.txt; echo done'),
    phase == 'execute' ? answer('push_changes', { title: 'T' }) : answer('escalate', { body: 'x' }),
  );
  const { repo, transcript, ...run } = await runAgent(model, { agent, phase });
  console.log(
    transcript,
    JSON.stringify(run),
    model.calls.map((c) => [c.model, c.tools.join()].join(' ')),
  );
});
