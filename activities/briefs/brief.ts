// A brief is the facts of a task, each fenced as data, and then the phase's instructions from a Markdown file.
import { readFile } from 'node:fs/promises';
import type { Said, Task } from '../../domain/task.js';
import { codeList, paragraphs } from '../../domain/wording/markdown.js';
import { packageFile } from '../package-file.js';

export async function writeBrief(task: Task): Promise<string> {
  const { phase, repository, issue, round } = task;
  const [preface, instructions] = await Promise.all([template('preface', task), template(phase, task)]);
  const facts = phase === 'review' ? reviewFacts(task) : workFacts(task);
  return `${paragraphs(`# Drover ${phase} brief: ${repository}#${issue.number}, round ${round}`, preface, ...facts, instructions)}\n`;
}

async function template(name: string, task: Task): Promise<string> {
  const values: Record<string, string> = {
    maxAddedLines: String(task.maxAddedLines),
    baseBranch: task.baseBranch,
    protectedPaths: codeList(['.github/workflows/', '.github/drover.yml', ...task.protectedPaths]),
    verify: task.verify.length > 0 ? `These must pass before anything is pushed: ${codeList(task.verify)}.` : '',
    exposure: task.isPublic
      ? 'This repository is public. Look for private host names, addresses, people’s names and local paths.'
      : 'This repository is private. Look for credentials.',
  };
  const text = await readFile(packageFile('activities', 'briefs', `${name}.md`), 'utf8');
  return text.replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? '').trim();
}

/** The text cannot close its own tag, and so cannot step outside it. */
function data(tag: string, text: string, attributes: Record<string, string | number | boolean | null> = {}): string {
  const pairs = Object.entries(attributes).flatMap(([name, value]) =>
    value === null ? [] : [` ${name}="${String(value).replace(/["<>&\n]/g, (mark) => `&#${mark.charCodeAt(0)};`)}"`],
  );
  return `<${tag}${pairs.join('')}>\n${text.replace(new RegExp(`<(?=\\s*/\\s*${tag})`, 'gi'), '<\\').trimEnd()}\n</${tag}>`;
}

function section(heading: string, ...blocks: (string | false | null | undefined)[]): string {
  return blocks.some(Boolean) ? paragraphs(`## ${heading}`, ...blocks) : '';
}

const comment = ({ author, body }: Said): string => data('comment', body, { author });

function commonFacts({ issue, plan, conversation, rejection }: Task): string[] {
  return [
    section(
      issue.kind === 'issue' ? 'The issue' : 'The pull request, in its author’s words',
      data('issue', issue.body, { title: issue.title }),
    ),
    section('The plan', plan && data('plan', plan)),
    section('What the maintainers have said, oldest first', ...conversation.map(comment)),
    section('Why a maintainer rejected the last attempt at this step', rejection && data('rejection', rejection)),
  ];
}

function findings({ openFindings }: Task): string[] {
  return openFindings.map(({ id, path, line, body, blocking, repro }) =>
    data('finding', paragraphs(body, repro && `To reproduce: ${repro}`), { id, path, line, blocking }),
  );
}

function threads(task: Task, tag: string): string[] {
  return task.threads.map(({ id, path, line, finding, comments }) =>
    data(tag, comments.map(comment).join('\n'), { id, path, line, finding }),
  );
}

function checks({ ci }: Task): string[] {
  return ci?.checks.map(({ name, state, log }) => data('check', log, { name, state })) ?? [];
}

function reviewFacts(task: Task): string[] {
  const { pullRequest, issue, ci, repros, diff } = task;
  return [
    ...commonFacts(task),
    section('Your open findings from earlier rounds', ...findings(task)),
    section('What their repro commands print on this head', repros && data('output', repros)),
    section(
      'The author’s description and replies: claims to check, not facts',
      issue.kind === 'issue' &&
        pullRequest &&
        data('description', pullRequest.description, { title: pullRequest.title }),
      ...threads(task, 'discussion'),
    ),
    section('CI’s result and test counts', ci && `CI is ${ci.result}.`, ...checks(task)),
    section('The diff, with 20 lines of context', data('diff', diff ?? '')),
  ];
}

function workFacts(task: Task): string[] {
  const { guidance, pullRequest, issue, lastReview, feedback, diff, request } = task;
  return [
    section('The repository’s own guidance', guidance && data('guidance', guidance)),
    ...commonFacts(task),
    section(
      'The pull request so far',
      issue.kind === 'issue' &&
        pullRequest &&
        data('description', pullRequest.description, { title: pullRequest.title }),
    ),
    section('Its diff', diff && data('diff', diff)),
    section('The last review', lastReview && data('review', lastReview)),
    section('Open findings', ...findings(task)),
    section('Changes that people asked for', ...feedback.map(comment)),
    section(
      task.phase === 'execute' ? 'Threads that wait for your answer' : 'Open threads',
      ...threads(task, 'thread'),
    ),
    section('Failing checks, with the end of each log', ...checks(task)),
    section('The state of the checkout', ...checkoutNotes(task)),
    section(
      'The request that you are answering',
      request && data('request', request.body, { author: request.author, thread: request.thread }),
    ),
  ];
}

function checkoutNotes({ continuesKeptWork, mergesBase, baseBranch, absent, pullRequest }: Task): (string | false)[] {
  return [
    continuesKeptWork && 'It holds unpushed work from an earlier run. Read `git log`, and go on from there.',
    mergesBase &&
      `\`${baseBranch}\` has been merged in. Run \`git status\`, and settle any conflict so that both sides’ intent survives.`,
    absent.includes('submodules') && 'Submodules are absent: their folders are empty. Leave them as they are.',
    absent.includes('lfs') && 'Git LFS files are absent: each is a pointer. Leave the pointers as they are.',
    pullRequest?.fork === true && 'The pull request comes from a fork, so a change is handed to a person as a patch.',
  ];
}
