import { el, type View } from './el.js';

// The small marks that every page uses for states, names and times.

const TONES = {
  good: ['done', 'allow', 'allowed', 'confirmed', 'no drift found', 'right'],
  bad: ['denied', 'deny', 'failed', 'fail', 'missing', 'drift', 'wrong'],
  warn: ['held', 'hold', 'retry', 'unknown'],
  busy: ['open', 'running'],
};
export type Tone = keyof typeof TONES | 'plain';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });

export function toneOf(state: string): Tone {
  return (Object.keys(TONES) as (keyof typeof TONES)[]).find((tone) => TONES[tone].includes(state)) ?? 'plain';
}

export const badge = (state: string, text = state): View => el(`span.badge.${toneOf(state)}`, text);
export const number = (count: number): string => count.toLocaleString('en');
export const dateOf = (at: number): string =>
  new Date(at).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'long' });

export function when(at: number): View {
  const away = at - Date.now();
  const [unit, size] = UNITS.find(([, length]) => Math.abs(away) >= length) ?? [];
  const soon = away > 0 ? 'in under a minute' : 'just now';
  const text = unit && size ? relative.format(Math.trunc(away / size), unit) : soon;
  return el('time', { dateTime: new Date(at).toISOString(), title: dateOf(at) }, text);
}

/** `triage.2`, as the terminal names a run. */
export function runName(agent: string, run: string | undefined): string {
  return run && !run.endsWith('.0') ? agent + run.slice(run.lastIndexOf('.')) : agent;
}

/** Labelled rows. One without content is left out. */
export function facts(rows: readonly (readonly [label: string, content: View])[]): View {
  const filled = rows.filter(([, content]) => (Array.isArray(content) ? content.length > 0 : content));
  return (
    filled.length > 0 &&
    el(
      'dl.facts',
      filled.map(([label, content]) => [el('dt', label), el('dd', content)]),
    )
  );
}

export function table(head: readonly string[], rows: View): View {
  const heading = el(
    'tr',
    head.map((label) => el('th', { scope: 'col' }, label)),
  );
  return el('.card.scrolls', el('table', el('thead', heading), el('tbody', rows)));
}
