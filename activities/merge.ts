// Auto-merge, and what may follow it.
import { referencesAfter } from '../domain/commands.js';
import { MINUTE } from '../domain/duration.js';
import { AUTOMERGE } from '../domain/labels.js';
import { readMarker, withMarker } from '../domain/markers.js';
import { inertTitle } from '../domain/prose.js';
import { mergeObstacle } from '../domain/pull-look.js';
import type { Aftermath, Change } from '../domain/state.js';
import type { Subject } from '../domain/subject.js';
import { code, paragraphs } from '../domain/wording/markdown.js';
import { revertLines } from '../domain/wording/pull-request.js';
import { remarks } from '../domain/wording/reasons.js';
import type { Clients } from './clients.js';
import { isRefusal } from './github/errors.js';
import { closeAsCompleted, type Listed, listChanged } from './github/issues.js';
import { setLabels } from './github/labels.js';
import { mergePull, parentOf, revertPull } from './github/pulls.js';
import { readCi, readSituation } from './situation.js';

const MAX_ANCESTORS = 30;

export type MergeReply = 'merged' | 'outdated' | { refused: string };

/** Merges the agreed commit, or nothing. Drover checks the branch rules itself, because an App may be allowed past them. */
export async function merge(clients: Clients, subject: Subject, change: Change): Promise<MergeReply> {
  const situation = await readSituation(clients, { subject, change });
  const { repo, pull, policy } = situation;
  if (pull?.merge) return 'merged';
  if (!pull?.open || pull.head !== change.head || !policy.merge.auto) return 'outdated';
  if (!pull.mergeKnown) throw new Error('GitHub has not worked out yet whether the pull request can be merged');
  if ((await readCi(clients, situation))?.ci.kind !== 'green') return 'outdated';
  const obstacle = mergeObstacle(pull);
  if (obstacle) return { refused: remarks.mergeObstacle[obstacle] };

  try {
    const pinned = { number: pull.number, sha: change.head, title: inertTitle(pull.title) };
    await mergePull(clients.github.as('merge', repo), pinned, policy.merge.method);
    return 'merged';
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (error.message.includes('Base branch was modified')) throw new Error(error.message, { cause: error });
    return error.status === 409 ? 'outdated' : { refused: code(error.message) };
  }
}

/** GitHub closes the issue only when the merge goes to the default branch. */
export async function finishMerge(
  { github }: Clients,
  { repo, number }: Subject,
  pull: number,
  issueOpen: boolean,
): Promise<void> {
  const api = github.as('track', repo);
  await setLabels(api, pull, [AUTOMERGE], []);
  if (issueOpen) await closeAsCompleted(api, number);
}

/** Asks the nearest ancestor that CI ran on. A rebase puts several commits on the base, and only the last gets CI. */
export async function wasRedBefore(clients: Clients, subject: Subject, commit: string): Promise<boolean> {
  const situation = await readSituation(clients, { subject, change: null });
  const api = clients.github.as('track', situation.repo);
  let ancestor = await parentOf(api, commit);
  for (let asked = 0; ancestor !== null && asked < MAX_ANCESTORS; asked++) {
    const kind = (await readCi(clients, situation, ancestor))?.ci.kind;
    if (kind !== 'not-requested') return kind === 'red';
    ancestor = await parentOf(api, ancestor);
  }
  return false;
}

/** Opens the pull request that undoes a merge. Merging it is left to a person. */
export async function proposeRevert(
  clients: Clients,
  subject: Subject,
  change: Change,
  why: string,
): Promise<{ number: number } | { refused: string }> {
  const { github } = clients;
  const { repo, pull } = await readSituation(clients, { subject, change });
  if (!pull?.merge) throw new Error(`GitHub does not show #${change.number} as merged yet`);
  const key = `revert-${pull.number}`;
  const api = github.as('track', repo);
  const [{ items }, ownIds] = await Promise.all([listChanged(api, pull.merge.at - MINUTE), github.ownIds(repo)]);
  const earlier = items.find(
    ({ body, authorId }) => ownIds.includes(authorId ?? 0) && readMarker(body)?.fields.key === key,
  );
  try {
    const body = withMarker('post', { key }, paragraphs(`Reverts ${repo.name}#${pull.number}`, why));
    const number =
      earlier?.number ??
      (await revertPull(github.as('merge', repo), { id: pull.nodeId, title: revertLines.title(pull.number), body }));
    await setLabels(api, number, ['agent:needs-human'], []);
    return { number };
  } catch (error) {
    if (isRefusal(error)) return { refused: code(error.message) };
    throw error;
  }
}

/** The merged pull requests, or their issues, that an item says were reverted or broke something. */
export function blamedBy({ body, isPull, merged }: Listed): { kind: 'reverted' | 'broken'; numbers: number[] } {
  if (!isPull) return { kind: 'broken', numbers: referencesAfter('broken by', body) };
  const reverted = merged ? [...body.matchAll(/^Reverts (?:[\w.-]+\/[\w.-]+)?#(\d+)/gim)] : [];
  return { kind: 'reverted', numbers: reverted.map(([, number]) => Number(number)) };
}

export async function readAftermath(
  { github }: Clients,
  subject: Subject,
  pull: number,
  mergedAt: number,
): Promise<Aftermath | null> {
  const { items } = await listChanged(github.as('track', subject.repo), mergedAt);
  const found = items.flatMap((item) => {
    const { kind, numbers } = blamedBy(item);
    return numbers.includes(pull) || numbers.includes(subject.number) ? [{ kind, by: item.number }] : [];
  });
  return found.find(({ kind }) => kind === 'reverted') ?? found[0] ?? null;
}
