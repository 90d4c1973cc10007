// A history that stops replaying is a user's workflow that would stop after an upgrade. See docs/development.md.
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { packageFile } from '../../activities/package-file.js';
import * as workflows from '../../workflows/index.js';
import { STORY } from '../../workflows/issue.js';
import { savedHistories } from './histories.js';

Runtime.install({ logger: new DefaultLogger('ERROR', () => undefined) });

async function failuresOf(histories: ReturnType<typeof savedHistories>) {
  const options = { workflowBundle: { codePath: packageFile('dist/workflow-bundle.js') } };
  const failures = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories))
    if (error) failures.push(`${histories.find((it) => it.workflowId === workflowId).file}: ${error.message}`);
  return failures;
}

const attributes = (name: string, histories = savedHistories()) =>
  histories.flatMap(({ history }) => history.events.flatMap((event) => event[`${name}EventAttributes`] ?? []));

test('every recorded history replays', async () => {
  expect(await failuresOf(savedHistories())).toEqual([]);
});

test('one that today’s code would not have written does not', async () => {
  const [changed] = savedHistories().filter(({ file }) => file.includes('people'));
  attributes('activityTaskScheduled', [changed]).at(-2).activityType.name = 'somethingElse';
  expect(await failuresOf([changed])).toEqual([expect.stringMatching(/people.*nondeterminism/is)]);
});

test('the histories cover every workflow and every phase', () => {
  const types = attributes('workflowExecutionStarted').map(({ workflowType }) => workflowType.name);
  expect(new Set(types)).toEqual(new Set(Object.keys(workflows)));

  const phases = attributes('activityTaskScheduled').flatMap(({ activityType: { name }, input }) => {
    if (name === 'publishStatus') return JSON.parse(Buffer.from(input.payloads[0].data).toString()).memory.phase.name;
    return name === 'deliver' ? 'delivering' : [];
  });
  expect(new Set(phases)).toEqual(new Set(Object.keys(STORY)));
});
