// What a person does, through GitHub's ordinary routes and real git.
import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import type { Conversation } from './conversation.js';
import type { PullRequest, Thread } from './pull-request.js';
import type { Repo } from './repo.js';

/** Null deletes a file. */
type Files = Record<string, string | null>;

interface PushOptions {
  /** The default branch, if absent. A new branch starts from the default one. */
  branch?: string;
  message?: string;
  /** Replaces the branch's last commit, with a force-push. */
  amend?: boolean;
}

interface PullOptions {
  files?: Files;
  title?: string;
  body?: string;
  branch?: string;
  draft?: boolean;
  fork?: boolean;
}

/** Tells a person's requests from Drover's in the log, even where the two share a login. */
export const BY_A_PERSON = 'by-a-person';

const THREADS = `query ($owner: String!, $name: String!, $pull: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $pull) {
    reviewThreads(first: 100) { nodes { id comments(first: 1) { nodes { databaseId } } } } } } }`;

export class Person {
  /** The commits that this person pushed. */
  readonly commits: string[] = [];

  constructor(
    private readonly repo: Repo,
    readonly login: string,
  ) {}

  /** Any route of the repository, such as `api('GET /pulls/2')`. */
  api(route: string, body?: unknown) {
    const [method, path = ''] = route.split(' ');
    return this.send(method, `/repos/${this.repo.name}${path}`, body);
  }

  async graphql(query: string, variables: object) {
    const { data, errors } = await this.send('POST', '/graphql', { query, variables });
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }

  async openIssue(title = 'Add slugify', { body = 'Please add it.', labels = [] as string[] } = {}) {
    return this.repo.issue((await this.api('POST /issues', { title, body, labels })).number);
  }

  /** Opens an issue, adds any other labels, and then `agent:ready`. */
  async labelNewIssue(title?: string, options?: { body?: string; labels?: string[] }) {
    const issue = await this.openIssue(title, options);
    await this.label(issue, 'agent:ready');
    return issue;
  }

  /** Labels a new issue, and waits until its pull request is approved. The repository needs CI that passes. */
  async getApproved(title?: string, options?: { body?: string; labels?: string[] }) {
    const issue = await this.labelNewIssue(title, options);
    const pr = await issue.pullRequest();
    await issue.reaches('done');
    pr.head = pr.pull.head.sha;
    return { issue, pr };
  }

  async edit({ number }: Conversation, changes: { title?: string; body?: string }) {
    await this.api(`PATCH /issues/${number}`, changes);
  }

  async label({ number }: Conversation, ...labels: string[]) {
    await this.api(`POST /issues/${number}/labels`, { labels });
  }

  async unlabel({ number }: Conversation, label: string) {
    await this.api(`DELETE /issues/${number}/labels/${encodeURIComponent(label)}`);
  }

  async close({ number, stored }: Conversation, reason?: 'completed' | 'not_planned') {
    await this.api(`PATCH /${stored.pull ? 'pulls' : 'issues'}/${number}`, { state: 'closed', state_reason: reason });
  }

  async reopen({ number, stored }: Conversation) {
    await this.api(`PATCH /${stored.pull ? 'pulls' : 'issues'}/${number}`, { state: 'open' });
  }

  comment({ number }: Conversation, body: string): Promise<{ id: number }> {
    return this.api(`POST /issues/${number}/comments`, { body });
  }

  async editComment({ id }: { id: number }, body: string) {
    await this.api(`PATCH /issues/comments/${id}`, { body });
  }

  /** Each of `threads` starts a thread. */
  review(
    { number, head }: PullRequest,
    event: 'APPROVE' | 'REQUEST_CHANGES' | 'COMMENT',
    body = 'See the comments.',
    threads: { path: string; line: number; body: string }[] = [],
  ): Promise<{ id: number }> {
    return this.api(`POST /pulls/${number}/reviews`, { commit_id: head, event, body, comments: threads });
  }

  reply({ pull, comments }: Thread, body: string): Promise<{ id: number }> {
    return this.api(`POST /pulls/${pull}/comments/${comments[0].id}/replies`, { body });
  }

  async resolve({ pull, comments }: Thread) {
    const [owner, name] = this.repo.name.split('/');
    const { nodes } = (await this.graphql(THREADS, { owner, name, pull })).repository.pullRequest.reviewThreads;
    const { id } = nodes.find((node) => node.comments.nodes[0].databaseId === comments[0].id);
    await this.graphql('mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }', {
      id,
    });
  }

  /** A login, or `org/team`. */
  async requestReview({ number }: PullRequest, reviewer: string) {
    const [login, team] = reviewer.split('/');
    await this.api(
      `POST /pulls/${number}/requested_reviewers`,
      team ? { team_reviewers: [team] } : { reviewers: [login] },
    );
  }

  /** Re-run, on the `review` check. */
  async clickRerun(pull: PullRequest) {
    await this.api(`POST /check-runs/${pull.reviewCheck?.id}/rerequest`);
  }

  async merge({ number }: PullRequest, method = 'squash'): Promise<string> {
    return (await this.api(`PUT /pulls/${number}/merge`, { merge_method: method })).sha;
  }

  async deleteBranch(branch: string) {
    await this.api(`DELETE /git/refs/heads/${branch}`);
  }

  async openPullRequest(options: PullOptions = {}) {
    const { title = 'A change', body = '', branch = `change-${randomUUID().slice(0, 8)}`, draft } = options;
    const { files = { 'change.txt': `${branch}\n` } } = options;
    const { stack, handle, state } = this.repo;
    if (options.fork) {
      const request = { author: this.login, files, branch, title, body };
      return this.repo.pullRequest((await stack.hub.addForkPullRequest(handle, request)).number);
    }
    await this.push(files, { branch });
    const { number } = await this.api('POST /pulls', { title, body, draft, head: branch, base: state.defaultBranch });
    return this.repo.pullRequest(number);
  }

  /** Pushes to the pull request's branch, and moves its `head`. */
  async pushTo(pull: PullRequest, files: Files, options?: Omit<PushOptions, 'branch'>) {
    return (pull.head = await this.pushInto(pull.pull.head.repository, files, { ...options, branch: pull.branch }));
  }

  /** Pushes one commit, and returns its id. */
  push(files: Files, options: PushOptions = {}) {
    return this.pushInto(this.repo.state, files, options);
  }

  private async pushInto(target: Repo['state'], files: Files, options: PushOptions) {
    const { branch = target.defaultBranch, message = `Change ${Object.keys(files).join(', ')}`, amend } = options;
    const { folder, hub, tokens } = this.repo.stack;
    const cwd = await mkdtemp(join(folder, 'clone-'));
    const who = ['-c', `user.name=${this.login}`, '-c', `user.email=${this.login}@example.com`];
    const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };
    const git = async (...args: string[]) =>
      (await execa('git', [...who, ...args], { cwd, env, extendEnv: false })).stdout;
    const url = `${hub.apiUrl.replace('//', `//${this.login}:${tokens[this.login]}@`)}/${target.owner.login}/${target.name}.git`;

    await git('clone', '--branch', target.refs.has(`refs/heads/${branch}`) ? branch : target.defaultBranch, url, '.');
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await (text === null ? rm(join(cwd, path)) : writeFile(join(cwd, path), text));
    }
    await git('add', '--all');
    await git('commit', '--allow-empty', '--message', message, ...(amend ? ['--amend'] : []));
    const sha = await git('rev-parse', 'HEAD');
    this.commits.push(sha);
    await git('push', 'origin', `${amend ? '+' : ''}HEAD:refs/heads/${branch}`);
    return sha;
  }

  private async send(method: string, path: string, body?: unknown) {
    const { hub, tokens } = this.repo.stack;
    const url = new URL(hub.apiUrl + path);
    url.searchParams.set(BY_A_PERSON, 'yes');
    const headers = { authorization: `Bearer ${tokens[this.login]}` };
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${this.login}: ${method} ${path} gave ${response.status}: ${text}`);
    return JSON.parse(text || 'null');
  }
}
