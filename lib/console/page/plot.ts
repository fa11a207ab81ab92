import type { Bin } from '../../quality/calibration.js';
import { percent, score } from '../../quality/wording.js';
import { el, type View } from './el.js';

const SIDE = 200;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = (confidence: number): number => confidence * SIDE;
const y = (accuracy: number): number => SIDE - accuracy * SIDE;
const describe = ({ count, confidence, accuracy }: Bin): string =>
  `Stated ${score(confidence)}: ${percent(accuracy)} right of ${count}`;

/** Points under the diagonal are overconfident. A point's area grows with its count. */
export function reliabilityPlot(bins: readonly Bin[]): View {
  const most = Math.max(...bins.map(({ count }) => count));
  const grid = TICKS.map((tick) => [
    el('path.grid', { d: `M0 ${y(tick)}H${SIDE}M${x(tick)} 0V${SIDE}` }),
    el('text', { x: x(tick), y: SIDE + 16, 'text-anchor': 'middle' }, tick),
    el('text', { x: -8, y: y(tick) + 3, 'text-anchor': 'end' }, tick),
  ]);
  const point = (bin: Bin): View =>
    el(
      'circle',
      { cx: x(bin.confidence), cy: y(bin.accuracy), r: 2.5 + 4 * Math.sqrt(bin.count / most) },
      el('title', describe(bin)),
    );
  return el(
    'svg.plot',
    {
      viewBox: `-48 -10 ${SIDE + 60} ${SIDE + 46}`,
      role: 'img',
      'aria-label': `Reliability plot. ${bins.map(describe).join('. ')}`,
    },
    grid,
    el('path.ideal', { d: `M0 ${SIDE}L${SIDE} 0` }),
    el('polyline', { points: bins.map(({ confidence, accuracy }) => `${x(confidence)},${y(accuracy)}`).join(' ') }),
    bins.map(point),
    el('text', { x: SIDE / 2, y: SIDE + 32, 'text-anchor': 'middle' }, 'Stated confidence'),
    el('text', { transform: `translate(-38 ${SIDE / 2}) rotate(-90)`, 'text-anchor': 'middle' }, 'Share right'),
  );
}
