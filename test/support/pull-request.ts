import { ownerOfPull, workflowIdOf } from '../../domain/subject.js';
import { Checks } from './checks.js';
import { Conversation, postOf } from './conversation.js';
import { Workflow } from './workflow.js';

export type Thread = PullRequest['threads'][number];

export class PullRequest extends Conversation {
  /** The head that the test knows of. Only `nextHead` and a person's push move it. */
  head = this.pull.head.sha;
  readonly branch = this.pull.head.ref;
  readonly isFromFork = this.pull.head.repository.id !== this.repo.id;
  readonly workflow = new Workflow(
    this.repo,
    workflowIdOf(ownerOfPull(this.repo, { number: this.number, branch: this.branch, fork: this.isFromFork })),
  );

  get pull() {
    return this.stored.pull!;
  }

  /** The submitted reviews, apart from the empty ones that GitHub wraps around replies. */
  get reviews() {
    return this.pull.reviews
      .filter(({ state, body }) => state !== 'PENDING' && (body || state !== 'COMMENTED'))
      .map((review) => ({ ...postOf(review), state: review.state, commit_id: review.commit }));
  }

  get threads() {
    return this.pull.threads.map(({ id, path, originalLine, resolvedBy, comments }) => ({
      id,
      pull: this.number,
      path,
      line: originalLine,
      resolvedBy: resolvedBy?.login ?? null,
      comments: comments.map(postOf),
    }));
  }

  get requestedReviewers() {
    return this.pull.requestedReviewers.map((reviewer) => ('slug' in reviewer ? reviewer.slug : reviewer.login));
  }

  /** The checks of `head`. */
  get checks() {
    return new Checks(this.repo, this.head);
  }

  get reviewCheck() {
    return this.checks.review;
  }

  startCheck(name = 'ci') {
    return this.checks.start(name);
  }

  passCheck(name = 'ci', log?: string) {
    return this.checks.pass(name, log);
  }

  failCheck(name = 'ci', log?: string) {
    return this.checks.fail(name, log);
  }

  file(path: string) {
    return this.repo.file(this.head, path);
  }

  async nextHead() {
    return (this.head = await this.until('a new head', () => this.pull.head.sha !== this.head && this.pull.head.sha));
  }

  /** Drover's n-th review. */
  review(nth = 1) {
    return this.until(`review ${nth}`, () => this.reviews.filter(({ marker }) => marker === 'review')[nth - 1]);
  }

  /**
   * Drover's approving review of the newest head, once the `review` check there has passed.
   * With a personal token it is a comment, which is all that GitHub allows an author.
   */
  approval() {
    const official = this.repo.stack.identity.kind === 'apps' ? 'APPROVED' : 'COMMENTED';
    return this.until('an approval', () => {
      const head = this.pull.head.sha;
      if (new Checks(this.repo, head).review?.state !== 'success') return null;
      return this.reviews.findLast(
        ({ fields, state, commit_id }) => fields.verdict === 'approved' && state === official && commit_id === head,
      );
    });
  }

  thread(nth = 1) {
    return this.until(`thread ${nth}`, () => this.threads[nth - 1]);
  }

  async merged() {
    const { by, method, head, sha } = await this.until('a merge', () => this.pull.merge);
    return { by: by.login, method, head, sha };
  }
}
