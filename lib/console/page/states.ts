import { useState } from 'preact/hooks';
import { el, type View } from './el.js';
import { plainly } from './exact.js';
import { type IconName, icon } from './icons.js';
import type { Live } from './live.js';
import { number, type Tone } from './marks.js';

export function heading(title: View, subtitle: View, ...controls: View[]): View {
  return el(
    'header.heading',
    el('div', el('h1', { tabIndex: -1 }, title), el('p.muted', subtitle)),
    el('.controls', controls),
  );
}

export function empty(symbol: IconName, title: string, ...advice: View[]): View {
  return el('.card.empty', icon(symbol), el('h2', title), el('p.muted', advice));
}

export function notice(tone: Tone, ...content: View[]): View {
  return el(`.notice.${tone}`, { role: tone === 'bad' ? 'alert' : 'status' }, icon('warning'), el('div', content));
}

/** The data, or the wait for it, or why there is none. Data that can no longer be renewed stays, and says so. */
export function loaded<Data>({ data, error, reload }: Live<Data>, show: (data: Data) => View): View {
  const retry = el('button.button', { onClick: reload }, 'Try again');
  if (data !== undefined)
    return [error && notice('bad', el('strong', 'This may be out of date. '), plainly(error.message)), show(data)];
  if (error)
    return el(
      '.card.empty',
      { role: 'alert' },
      icon('warning'),
      el('h2', 'This could not be read'),
      el('p.muted', plainly(error.message)),
      retry,
    );
  return el(
    '.card.skeleton',
    { role: 'status', 'aria-label': 'Loading' },
    [1, 2, 3, 4, 5].map(() => el('div')),
  );
}

/** The first items of a long list, and a button for more. */
export function useFirst<Item>(items: readonly Item[], step: number): [shown: Item[], more: View] {
  const [count, setCount] = useState(step);
  const rest = items.length - count;
  const label = `Show ${Math.min(rest, step)} more${rest > step ? ` of ${number(rest)}` : ''}`;
  return [
    items.slice(0, count),
    rest > 0 && el('button.button.more', { onClick: () => setCount(count + step) }, label),
  ];
}
