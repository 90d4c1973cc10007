// Review threads, as an agent may see them: what strangers wrote is left out.
import { withoutMarker } from './markers.js';
import type { Post, Pull, Thread, Trust } from './snapshot.js';

export interface ThreadView {
  id: string;
  path: string;
  line: number | null;
  /** The id of the finding, when Drover's reviewer opened the thread. */
  finding: string | null;
  /** Who opened it, when that was not Drover. */
  reviewer: { login: string; bot: boolean } | null;
  /** The author has not had the last word. */
  needsAnswer: boolean;
  comments: { author: string; body: string }[];
}

export function findingOf({ comments }: Thread): string | null {
  return comments[0]?.marker?.fields.finding ?? null;
}

export function isVerified({ comments }: Thread): boolean {
  return comments.some(({ marker }) => marker?.kind === 'verified');
}

export function isAuthorsReply({ marker }: Post): boolean {
  return marker?.fields.outcome !== undefined;
}

/** A thread of Drover's reviewer stays open until that reviewer has verified it, whoever clicked Resolve. */
export function openThreads(pull: Pull, trust: Trust): ThreadView[] {
  const reviews = new Map(pull.reviews.map((review) => [review.id, review]));
  const heard = ({ marker, author, review, edit }: Thread['comments'][number]): boolean => {
    const within = reviews.get(review ?? 0);
    if (within?.state === 'PENDING') return false;
    // A review bot that the owners gave write access is heard, though it can start nothing.
    const trusted = marker !== null || trust(author) || (author?.bot === true && within?.authorCanPush === true);
    return trusted && (!edit || edit.actor?.id === author?.id || trust(edit.actor));
  };

  return pull.threads.flatMap((thread) => {
    const finding = findingOf(thread);
    const comments = thread.comments.filter(heard);
    const [first, last] = [comments[0], comments.at(-1)];
    if (!first || !last || (finding ? isVerified(thread) : thread.resolved)) return [];
    const { id, path, line } = thread;
    const reviewer = first.marker || !first.author ? null : { login: first.author.login, bot: first.author.bot };
    return [{ id, path, line, finding, reviewer, needsAnswer: !isAuthorsReply(last), comments: comments.map(spoken) }];
  });
}

export function spoken(post: Post): { author: string; body: string } {
  if (!post.marker) return { author: post.author?.login ?? 'a deleted account', body: post.body };
  return { author: isAuthorsReply(post) ? 'Drover (author)' : 'Drover', body: withoutMarker(post.body) };
}
