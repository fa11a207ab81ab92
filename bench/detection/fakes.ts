import { createHash } from 'node:crypto';

const DIGITS = '0123456789';
const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const ALNUM = UPPER + UPPER.toLowerCase() + DIGITS;
const ALPHABETS = {
  digits: DIGITS,
  hex: `${DIGITS}abcdef`,
  upper: `${UPPER}234567`,
  alnum: ALNUM,
  base64: `${ALNUM}+/`,
};

let drawn = 0;

/** The next of a fixed sequence of random-looking strings. Nobody issued them, and no file holds them. */
export function fake(length: number, alphabet: keyof typeof ALPHABETS = 'alnum'): string {
  const characters = ALPHABETS[alphabet];
  const bytes = createHash('shake256', { outputLength: 2 * length })
    .update(`fake ${drawn++}`)
    .digest();
  return Array.from({ length }, (_, index) => characters[bytes.readUInt16BE(2 * index) % characters.length]).join('');
}

export function pem(label: string): string {
  const lines = [64, 64, 64, 22].map((length) => fake(length, 'base64'));
  return [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----`].join('\n');
}
