import { Conversation } from './conversation.js';
import { Workflow } from './workflow.js';

export class Issue extends Conversation {
  readonly workflow = new Workflow(this.repo, `issue-${this.repo.id}-${this.number}`);
  readonly branch = `agent/issue-${this.number}`;

  /** The paid runs for this issue alone. */
  get runs() {
    return this.repo.briefs.filter(({ number }) => number === this.number).map(({ name }) => name);
  }

  /** The n-th pull request from this issue's branch. */
  pullRequest(nth = 1) {
    const ours = () => this.repo.pullRequests.filter((pull) => pull.branch === this.branch && !pull.isFromFork);
    return this.until(`pull request ${nth}`, () => ours()[nth - 1]);
  }
}
