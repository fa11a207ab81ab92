import type { Figure } from '../figure.js';

/** To three significant digits, without rounding the whole part. */
export function rounded(value: number): string {
  return value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export function table(heading: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const line = (cells: readonly (string | number)[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? rounded(cell) : cell)).join(' | ')} |`;
  return [line(heading), `|${'---|'.repeat(heading.length)}`, ...rows.map(line), ''].join('\n');
}

export function verdictOn({ value, atMost, atLeast }: Pick<Figure, 'value' | 'atMost' | 'atLeast'>): string {
  const judged = (target: string, isMet: boolean): string => `${target}: ${isMet ? 'met' : '**missed**'}`;
  if (atMost !== undefined) return judged(`at most ${rounded(atMost)}`, value <= atMost);
  return atLeast === undefined ? '' : judged(`at least ${rounded(atLeast)}`, value >= atLeast);
}

export function figureTable(figures: readonly Figure[]): string {
  const rows = figures.map((figure) => [figure.name, `${rounded(figure.value)} ${figure.unit}`, verdictOn(figure)]);
  return table(['', 'measured', 'target'], rows);
}
