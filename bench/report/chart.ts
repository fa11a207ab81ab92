import type { Comparison } from './comparison.js';
import { rounded } from './text.js';

const BARS = [
  { key: 'plain', label: 'plain', colour: '#c3c9d1' },
  { key: 'governed', label: 'governed', colour: '#76808d' },
  { key: 'ours', label: 'sealed-handoff', colour: '#1f6feb' },
] as const;

const COLUMNS = 2;
const MARGIN = 24;
const PANEL = { width: 400, height: 124 };
const BAR = { left: 108, longest: 220, height: 18, pitch: 25 };

function panel(comparison: Comparison, index: number): string {
  const values = BARS.map(({ key }) => comparison[key] ?? 0);
  const bars = BARS.map(({ label, colour }, row) => {
    const value = values[row] ?? 0;
    const [y, width] = [26 + row * BAR.pitch, Math.round((BAR.longest * value) / Math.max(...values))];
    return (
      `<text x="${BAR.left - 8}" y="${y + 14}" text-anchor="end">${label}</text>` +
      `<rect x="${BAR.left}" y="${y}" width="${width}" height="${BAR.height}" fill="${colour}"/>` +
      `<text x="${BAR.left + width + 6}" y="${y + 14}">${rounded(value)}</text>`
    );
  });
  const [x, y] = [MARGIN + (index % COLUMNS) * PANEL.width, MARGIN + Math.floor(index / COLUMNS) * PANEL.height];
  const better = `<tspan dx="6" font-weight="400" fill="#59636e">${comparison.atLeast ? 'more' : 'less'} is better</tspan>`;
  return `<g transform="translate(${x} ${y})"><text y="14" font-weight="600">${comparison.name}${better}</text>${bars.join('')}</g>`;
}

/** One small bar chart for each comparison, on a scale of its own from zero. */
export function chartOf(comparisons: readonly Comparison[]): string {
  const width = 2 * MARGIN + COLUMNS * PANEL.width;
  const height = MARGIN + Math.ceil(comparisons.length / COLUMNS) * PANEL.height;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">`,
    '<title>sealed-handoff beside a plain and a governed peer, on emulators</title>',
    '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
    ...comparisons.map(panel),
    '</svg>\n',
  ].join('\n');
}
