// One bar to a pull request: its height is what its runs cost, and its colour is what became of it.
import type { LedgerRow } from '../../../domain/ledger.js';
import { usd } from '../../../domain/wording/markdown.js';
import { type Html, html } from '../html.js';
import { pathOf } from '../links.js';
import type { Tone } from './parts.js';

const OUTCOMES = {
  merged: 'good',
  open: 'busy',
  'closed unmerged': 'warn',
  'reverted or broken': 'bad',
  'no pull request': 'quiet',
} satisfies Record<string, Tone>;

interface Bar {
  last: LedgerRow;
  usd: number;
  /** Some run's cost is unknown, so the bar is the least that it can be. */
  partial: boolean;
}

const MOST_BARS = 40;
const FEWEST_SLOTS = 12;
const [TOP, HEIGHT] = [20, 170];
/** In per cent of the width, for the scale. */
const MARGIN = 6;

export function outcomeOf({ pullRequest, outcome, afterMerge }: LedgerRow): { name: string; tone: Tone } {
  const named = (name: keyof typeof OUTCOMES): { name: string; tone: Tone } => ({ name, tone: OUTCOMES[name] });
  if (pullRequest === null) return named('no pull request');
  if (outcome === null) return named('open');
  if (outcome === 'closed') return named('closed unmerged');
  return named((afterMerge ?? 'none') === 'none' ? 'merged' : 'reverted or broken');
}

export function subjectOf({ repository, issue, pullRequest }: LedgerRow): { repository: string; number: number } {
  return { repository, number: issue ?? pullRequest ?? 0 };
}

export function chart(rows: LedgerRow[]): Html {
  const all = barsOf(rows);
  const bars = all.slice(-MOST_BARS);
  const ticks = ticksUpTo(Math.max(...bars.map((bar) => bar.usd), 0.01));
  const heightOf = (amount: number): number => Math.round((amount / (ticks.at(-1) ?? 1)) * HEIGHT);
  const slot = (100 - MARGIN) / Math.max(bars.length, FEWEST_SLOTS);

  const scale = ticks.map((tick) => {
    const y = TOP + HEIGHT - heightOf(tick);
    return html`<line x1="${MARGIN}%" x2="100%" y1="${y}" y2="${y}" /><text y="${y + 4}">${usd(tick)}</text>`;
  });
  const columns = bars.map(({ last, usd: cost, partial }, index) => {
    const [subject, { name, tone }] = [subjectOf(last), outcomeOf(last)];
    const height = Math.max(heightOf(cost), 2);
    const [middle, y] = [MARGIN + slot * (index + 0.5), TOP + HEIGHT - height];
    return html`<a href="${pathOf.subject(subject)}" class="${tone}">
      <title>${subject.repository}#${subject.number}: ${partial && 'at least '}${usd(cost)}, ${name}</title>
      <rect x="${middle - slot * 0.35}%" width="${slot * 0.7}%" y="${y}" height="${height}" rx="2" />
      ${partial && html`<text x="${middle}%" y="${y - 5}">?</text>`}
      ${
        (bars.length <= MOST_BARS / 2 || index % 2 === 0) &&
        html`<text x="${middle}%" y="${TOP + HEIGHT + 18}">#${subject.number}</text>`
      }
    </a>`;
  });
  return html`<div class="scrolls"><svg class="chart" height="${TOP + HEIGHT + 26}">${scale}${columns}</svg></div>
    <p class="legend">
      ${Object.entries(OUTCOMES).map(([name, tone]) => html`<span class="${tone}">${name}</span>`)}
      ${bars.some(({ partial }) => partial) && html`<small>? marks a cost that is partly unknown.</small>`}
      ${all.length > bars.length && html`<small>The latest ${bars.length} of ${all.length}.</small>`}
    </p>`;
}

function barsOf(rows: LedgerRow[]): Bar[] {
  const bars = new Map<string, Bar>();
  for (const last of rows) {
    const key = [last.repository, last.issue, last.pullRequest].join();
    const { usd = 0, partial = false } = bars.get(key) ?? {};
    bars.set(key, { last, usd: usd + (last.costUsd ?? 0), partial: partial || last.costUsd === null });
  }
  return [...bars.values()];
}

/** From zero, in steps of 1, 2 or 5 times a power of ten. */
function ticksUpTo(most: number): number[] {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = ([1, 2, 5].find((times) => times * power * 4 >= most) ?? 10) * power;
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}
