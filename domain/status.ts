// The state as people and scripts see it: the `status` query, the status comment and the labels.
import type { StateName } from './labels.js';
import type { Hold } from './proposal.js';
import type { Phase, State } from './state.js';
import { nameOf } from './subject.js';
import { holdReason } from './wording/reasons.js';

export interface Status extends Pick<
  State,
  'attempt' | 'round' | 'reviews' | 'run' | 'runs' | 'spentUsd' | 'fates' | 'notes' | 'timeline'
> {
  subject: string;
  repository: string;
  number: number;
  kind: 'issue' | 'pr';
  /** The state label without `agent:`, or `idle` where there is none. */
  phase: StateName | 'idle';
  /** The finer step within the phase. */
  step: Phase['name'];
  /** Markdown. */
  why: string | null;
  remarks: string[];
  planUrl: string | null;
  pullRequest: State['change'];
  approval: { head: string; verified: boolean } | null;
  packet?: { id: string; hold: Hold['kind'] };
}

export function statusOf(state: State): Status {
  const { subject, phase, approval, attempt, round, reviews, run, runs, spentUsd, fates, notes, timeline } = state;
  return {
    subject: nameOf(subject),
    repository: subject.repo.name,
    number: subject.number,
    kind: subject.kind,
    phase: state.waiting?.queued ? 'queued' : stateName(state),
    step: phase.name,
    attempt,
    round,
    why: state.waiting?.why ?? whyOf(state),
    remarks: Object.values(state.remarks),
    planUrl: state.plan?.url ?? null,
    pullRequest: state.change,
    approval: approval && { head: approval.head, verified: approval.verified },
    ...(phase.name === 'held' && { packet: { id: phase.proposal.id, hold: phase.hold.kind } }),
    reviews,
    run,
    runs,
    spentUsd,
    fates,
    notes,
    timeline,
  };
}

function stateName({ phase, fates }: State): Status['phase'] {
  switch (phase.name) {
    case 'responding':
      return 'executing';
    case 'delivering':
      return ({ plan: 'planning', execute: 'executing', review: 'reviewing', respond: 'executing' } as const)[
        phase.proposal.phase
      ];
    case 'awaiting-green':
      return 'reviewing';
    case 'held':
    case 'unverified':
      return 'needs-human';
    case 'approved':
    case 'merging':
      return 'done';
    case 'merged': {
      const fate = fates.at(-1);
      return fate && fate.how !== 'closed' && fate.aftermath?.kind === 'revert-proposed' ? 'needs-human' : 'done';
    }
    default:
      return phase.name;
  }
}

function whyOf({ phase, subject }: State): string | null {
  if (phase.name === 'held') return holdReason(phase.hold, phase.proposal.id, subject);
  return 'why' in phase ? phase.why : null;
}
