import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { Repo } from '../support/repo.js';
import type { Stack } from '../support/stack.js';
import { type Figure, medians, onStack, timed, usageOf } from './measure.js';

const FILES = 50_000;
/** How much more memory than with a tiny repository still counts as flat. */
const FLAT = 1.2;

export function bigRepo(): Promise<Figure> {
  return onStack({}, async (stack) => {
    const options = { agents: { execute: () => ({}) } };
    const [small, big] = [await Repo.create(stack, options), await Repo.create(stack, options)];
    await fill(stack, big);

    /** From the end of the first run, when its plan is posted, to the second run's agent calling its model. */
    async function secondRun(repo: Repo) {
      const issue = await repo.writer.labelNewIssue();
      await issue.reaches('needs-human');
      const planned = repo.requests.findLast(({ body }) => body?.body?.startsWith('<!-- agent-plan'));
      return repo.briefs.at(-1).at - planned.at;
    }

    const { tinyMs } = await medians(5, async () => ({ tinyMs: await secondRun(small) }));
    const tinyMb = (await usageOf(stack.worker)).peakMb;
    const { droverMs, floorMs } = await medians(5, async () => {
      const clone = join(stack.folder, randomUUID());
      const floorMs = await timed(() => execa('git', ['clone', big.handle.gitDir, clone]));
      await rm(clone, { recursive: true });
      return { floorMs, droverMs: await secondRun(big) };
    });
    const { peakMb } = await usageOf(stack.worker);
    return {
      value: droverMs / floorMs,
      target: 1.5,
      holds: peakMb <= tinyMb * FLAT,
      droverMs,
      floorMs,
      tinyMs,
      peakMb,
      tinyMb,
    };
  });
}

async function fill({ folder, tokens }: Stack, repo: Repo) {
  const url = Object.assign(new URL(repo.handle.cloneUrl), { username: 'maintainer', password: tokens.maintainer });
  const cwd = join(folder, 'big.git');
  await execa('git', ['clone', '--bare', url.href, cwd]);
  const data = (text: string) => `data ${text.length}\n${text}\n`;
  const files = Array.from(
    { length: FILES },
    (_, n) => `M 100644 inline src/${n % 500}/${n}.js\n${data(`export const id = '${randomUUID()}';\n`.repeat(20))}`,
  );
  const commit = `commit refs/heads/main\ncommitter M <m@example.com> 0 +0000\n${data('Grow')}from refs/heads/main^0\n`;
  await execa('git', ['fast-import', '--quiet'], { cwd, input: commit + files.join('') });
  await execa('git', ['push', 'origin', 'main'], { cwd });
}
