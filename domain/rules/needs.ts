// A look costs requests, so it reads only what the current phase can act on.
import { isResting, type State } from '../state.js';

export interface Needs {
  /** Whose CI to read: the pull request's head, a merge commit, or nobody's. */
  ci: 'head' | { commit: string } | null;
  obstacles: boolean;
}

export function needsOf({ phase, waiting, mergeWatch }: State): Needs {
  const agentAtWork = ['planning', 'executing', 'responding'].includes(phase.name);
  const head = agentAtWork || phase.name === 'merged' ? null : 'head';
  const mayStart = phase.name === 'idle' || phase.name === 'queued' || isResting(phase);
  return {
    ci: mergeWatch ? { commit: mergeWatch.sha } : head,
    obstacles: mayStart || (phase.name === 'planning' && waiting?.queued === true),
  };
}

/** A new workflow reads before it knows its phase. */
export function firstNeeds(memory: State | null): Needs {
  return { ci: memory?.mergeWatch ? { commit: memory.mergeWatch.sha } : 'head', obstacles: true };
}

export function covers(seen: Needs, needs: Needs): boolean {
  const sameCi = needs.ci === null || JSON.stringify(seen.ci) === JSON.stringify(needs.ci);
  return sameCi && (seen.obstacles || !needs.obstacles);
}
