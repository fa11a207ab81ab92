import { fake, fakeCard } from './fakes.js';

// Fake values, each within the «…» that labels it as something to remove.

export const card = (...layout: Parameters<typeof fakeCard>): string => `«${fakeCard(...layout)}»`;
export const ssn = (gap: string): string =>
  `«${[`4${fake(2, 'digits')}`, `1${fake(1, 'digits')}`, `2${fake(3, 'digits')}`].join(gap)}»`;
export const chosen = (end = '!'): string => `«Fake${fake(4, 'digits')}${end}»`;
export const random = (length: number, alphabet?: Parameters<typeof fake>[1]): string => `«${fake(length, alphabet)}»`;
export const issued = (prefix: string[], rest: string): string => `«${prefix.join('')}${rest}»`;
