// What a test's agents do. Each is a function in the test's process, and its answer is carried out in the real sandbox.
import type { RunPhase } from '../../domain/run-spec.js';
import type { Task } from '../../domain/task.js';

export interface Run {
  /** `plan`, `execute-1`, `review-1`, `respond`. */
  name: string;
  phase: RunPhase;
  round: number;
  /** The issue or pull request. */
  number: number;
  /** Counts this subject's runs of this phase, from 1. */
  nth: number;
  task: Task;
  prompt: string;
  /** The environment inside the sandbox. */
  env: Record<string, string>;
  /** When its first model call arrived. */
  at: number;
  /** What the agent answered, once it has. */
  act?: Act;
}

export type Action = { type: string } & Record<string, unknown>;

/** Carried out in this order. */
export interface Act {
  /** What the model call costs: one cent, if absent. */
  usd?: number;
  /** Files in the checkout. */
  write?: Record<string, string>;
  shell?: string;
  actions?: Action[];
  /** The text of `actions.json`, in place of `actions`. */
  raw?: string;
  exit?: number;
}

/** An agent that returns nothing does the usual thing. */
export type Agent = (run: Run) => Act | undefined | Promise<Act | undefined>;
export type Agents = Partial<Record<RunPhase, Agent>>;

export const workFile = (run: Run) => `work/issue-${run.number}-${run.nth}.txt`;

export const replies = ({ task }: Run, outcome = 'fixed'): Action[] =>
  task.threads.map(({ id }) => ({ type: 'reply_thread', thread: id, outcome, body: `This is ${outcome}.` }));

export const usual = {
  plan: (run: Run): Act => ({ actions: [{ type: 'post_plan', body: `1. Do what "${run.task.issue.title}" asks.` }] }),
  execute: (run: Run): Act => ({
    write: { [workFile(run)]: `Round ${run.round}\n` },
    actions: [
      { type: 'push_changes', title: run.task.issue.title, summary: `Adds ${workFile(run)}.` },
      ...replies(run),
    ],
  }),
  review: ({ task }: Run): Act => ({
    actions: [{ type: 'approve', body: 'This does what was asked.', resolved: task.openFindings.map(({ id }) => id) }],
  }),
  respond: (): Act => ({ actions: [{ type: 'post_comment', body: 'Here is the answer.' }] }),
};

/** A review that resolves the earlier findings and makes a new one, on the last file of the diff. */
export function requestChanges({ task, nth }: Run): Act {
  const path = [...(task.diff ?? '').matchAll(/^\+\+\+ b\/(.+)$/gm)].at(-1)?.[1];
  const findings = [{ path, line: 1, body: `Finding ${nth}: this line is wrong. Change it.` }];
  const resolved = task.openFindings.map(({ id }) => id);
  return { actions: [{ type: 'request_changes', body: 'One thing to mend.', findings, resolved }] };
}

/** Each run takes the next agent, and once they are used up the usual one. */
export function inTurn(...agents: Agent[]): Agent {
  return (run) => agents[run.nth - 1]?.(run);
}

/** An agent that stays in its sandbox until it is released, and then acts as `agent` does. */
export function hold(agent?: Agent) {
  let arrive!: (run: Run) => void;
  let release!: () => void;
  const reached = new Promise<Run>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const held: Agent = async (run) => {
    arrive(run);
    await released;
    return agent?.(run);
  };
  return Object.assign(held, { reached, release });
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

export function shellFor({ write = {}, shell, actions, raw = actions && JSON.stringify({ actions }), exit = 0 }: Act) {
  return [
    'set -e',
    ...Object.entries(write).map(
      ([path, text]) => `mkdir -p "$(dirname ${quoted(path)})"; printf %s ${quoted(text)} > ${quoted(path)}`,
    ),
    shell && `(\n${shell}\n)`,
    raw !== undefined && `printf %s ${quoted(raw)} > "$DROVER_OUT/actions.json"`,
    `exit ${exit}`,
  ]
    .filter(Boolean)
    .join('\n');
}
