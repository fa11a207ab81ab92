import { matchFrom } from './finding.js';

export type KeywordSearch = (text: string, from: number) => RegExpExecArray | null;

/** A pattern that matches any of these words literally. */
export function anyOf(words: readonly string[]): string {
  return `(?:${words.map((word) => word.replace(/[.(]/g, '\\$&')).join('|')})`;
}

/**
 * Makes a search for words of three letters or more. A regular expression tries each word at each position; this
 * looks up one table entry, and is about twice as fast.
 */
export function keywordSearch(words: readonly string[], flags: '' | 'i' = ''): KeywordSearch {
  const pattern = new RegExp(anyOf(words), `${flags}y`);
  const starts = new Uint8Array(0x8000);
  for (const word of words) starts[Buffer.from(word.slice(0, 3), 'latin1').reduce(roll, 0)] = 1;
  return (text, from) => {
    for (let at = nextStart(text, from, starts); at >= 0; at = nextStart(text, at + 1, starts)) {
      const match = matchFrom(pattern, text, at);
      if (match) return match;
    }
    return null;
  };
}

/** The low five bits of each of the last three characters, which are the same in either case. */
function roll(hash: number, code: number): number {
  return ((hash << 5) | (code & 31)) & 0x7fff;
}

function nextStart(text: string, from: number, starts: Uint8Array): number {
  for (let at = from, hash = 0, length = text.length; at < length; at++) {
    // `text.charCodeAt` is three times as slow once V8 has seen strings of every representation here.
    hash = roll(hash, String.prototype.charCodeAt.call(text, at));
    if (starts[hash] === 1 && at >= from + 2) return at - 2;
  }
  return -1;
}
