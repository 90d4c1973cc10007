import type { Post, Thread } from '../../domain/snapshot.js';
import { unless } from './errors.js';
import type { Api } from './github.js';

export type Posted = Pick<Post, 'id' | 'url'>;

export async function createComment({ octokit, at }: Api, issue_number: number, body: string): Promise<Posted> {
  const { data } = await octokit.request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', {
    ...at,
    issue_number,
    body,
  });
  return { id: Number(data.id), url: data.html_url };
}

/** Null if a person has deleted it. */
export async function editComment({ octokit, at }: Api, comment_id: number, body: string): Promise<Posted | null> {
  const reply = await unless(
    [404],
    octokit.request('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', { ...at, comment_id, body }),
  );
  return reply && { id: comment_id, url: reply.data.html_url };
}

export async function deleteComment({ octokit, at }: Api, comment_id: number): Promise<void> {
  await unless(
    [403, 404],
    octokit.request('DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}', { ...at, comment_id }),
  );
}

/** GitHub takes a reply only to a thread's first comment. */
export async function replyOnThread(
  { octokit, at }: Api,
  pull_number: number,
  thread: Thread,
  body: string,
): Promise<Posted> {
  const { data } = await octokit.request(
    'POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies',
    {
      ...at,
      pull_number,
      comment_id: thread.comments[0]?.id ?? 0,
      body,
    },
  );
  return { id: Number(data.id), url: data.html_url };
}

export async function deleteReply({ octokit, at }: Api, comment_id: number): Promise<void> {
  await unless(
    [403, 404],
    octokit.request('DELETE /repos/{owner}/{repo}/pulls/comments/{comment_id}', { ...at, comment_id }),
  );
}

const REACT = `mutation React($id: ID!, $content: ReactionContent!) {
  addReaction(input: { subjectId: $id, content: $content }) { clientMutationId }
}`;

/** A reaction is a courtesy, so one that fails is skipped. Only GraphQL can react to a review. */
export async function react({ octokit }: Api, id: string, content: 'EYES' | 'THUMBS_UP'): Promise<void> {
  await octokit.graphql(REACT, { id, content }).catch(() => undefined);
}
