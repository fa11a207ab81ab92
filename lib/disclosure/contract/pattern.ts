import { RE2JS } from 're2js';
import { regexes } from 'zod';

type Test = (text: string) => boolean;

export const LONGEST_FORMATTED = 8192;

/** Zod's own formats are known to be quick on a text of that length, whatever they are written with. */
const FORMATS: ReadonlySet<string> = new Set(
  [regexes.duration, regexes.extendedDuration, regexes.iban, regexes.emoji()].map(({ source }) => source),
);

export function toRegExp(pattern: string): RegExp {
  return new RegExp(pattern, /\\[pPu]\{/.test(pattern) ? 'u' : '');
}

function linear(pattern: string): Test {
  const expression = RE2JS.compile(RE2JS.translateRegExp(pattern));
  return (text) => expression.test(text);
}

/** The groups and characters of a pattern that stand in no group. */
function outermost(pattern: string): string[] {
  const pieces: string[] = [];
  let depth = 0;
  for (const token of pattern.match(/\\.|\[(?:\\.|[^\\\]])*\]|./gs) ?? []) {
    pieces.push(depth === 0 ? token : pieces.pop() + token);
    if (token === '(') depth++;
    if (token === ')') depth--;
  }
  return pieces;
}

/** Takes time in proportion to the text. Throws for a pattern that needs backtracking, or is malformed. */
export function patternTest(pattern: string): Test {
  if (FORMATS.has(pattern)) {
    const format = toRegExp(pattern);
    return (text) => text.length <= LONGEST_FORMATTED && format.test(text);
  }
  const [start, ...rest] = outermost(pattern);
  if (start !== '^' || rest.includes('|')) return linear(pattern);
  // RE2 has no lookahead, but one at the very start is just a second pattern that the text must match, or must not.
  const tests: Test[] = [];
  while (/^\(\?[=!]/.test(rest[0] ?? '')) {
    const lookahead = rest.shift() as string;
    const test = linear(`^(?:${lookahead.slice(3)}`);
    tests.push(lookahead.startsWith('(?=') ? test : (text) => !test(text));
  }
  tests.push(linear(`^${rest.join('')}`));
  return (text) => tests.every((test) => test(text));
}
