import type { RunRecord } from '../../../domain/run-record.js';
import type { SubjectStatus } from '../../operations/executions.js';
import type { Run } from '../../operations/runs.js';
import { plain } from '../../render/plain.js';
import { type Html, html } from '../html.js';
import { pathOf } from '../links.js';
import type { Page } from './layout.js';
import { resultPill, when } from './parts.js';

/** A run's transcript, or why it cannot be read here. */
export type Reading = { run: Run } & ({ text: string } | { problem: string });

export function runName({ kind, round, attempt }: Pick<RunRecord, 'kind' | 'round' | 'attempt'>): string {
  const inRound = kind !== 'plan' && kind !== 'respond' && round > 0;
  return `${kind}${inRound ? `, round ${round}` : ''}${attempt > 1 ? `, attempt ${attempt}` : ''}`;
}

export function runPage(status: SubjectStatus, reading: Reading): Page {
  const { run } = reading;
  const denied: Record<string, string[]> = run.live
    ? {}
    : { 'Refused hosts': run.refusedHosts, 'Denied tools': run.deniedTools };
  const body = html`<section id="run" class="card tall">
    <h1>
      <a href="${pathOf.subject(status)}">${status.subject}</a> · ${runName(run)}
      ${resultPill(run.live ? 'running' : run.ending)}
    </h1>
    <p class="muted">Run <code>${run.id}</code> started ${when(run.startedAt)} UTC on host <code>${run.host}</code>.</p>
    ${Object.entries(denied).map(
      ([what, names]) => names.length > 0 && html`<p class="callout warn">${what}: ${names.join(', ')}</p>`,
    )}
    ${transcript(reading)}
  </section>`;
  return { title: `${status.subject} ${runName(run)}`, live: run.live && status.running, body };
}

export function transcript(reading: Reading, lastLines = Infinity): Html {
  if ('problem' in reading) return html`<p class="muted">${reading.problem}</p>`;
  const lines = plain(reading.text).trim().split('\n');
  const text = [...(lines.length > lastLines ? ['…'] : []), ...lines.slice(-lastLines)].join('\n');
  return html`<pre class="transcript" tabindex="0">${text || 'Nothing has been printed.'}</pre>`;
}
