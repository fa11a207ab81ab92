import type { Withheld } from '../wire/envelope.js';
import type { Path } from '../wire/value.js';
import { isDistinctive, isDistinctiveNumber, isFieldName } from './distinctive.js';
import { ECHO, MASK } from './markers.js';
import { rewrite } from './prohibited/rewrite.js';
import { eachLeaf } from './text/leaves.js';
import { Phrases, START } from './text/phrases.js';
import { centsAsMoney, eachToken, isMoney, saysCents, type Token } from './text/tokens.js';

/** One string or number out of a withheld field. */
export interface Secret {
  text: string;
  key: string | undefined;
  isLabelled: boolean;
}

const SHORT_TEXT = 256;

export function secretsIn(value: unknown, key: string | undefined, isLabelled: boolean): Secret[] {
  const secrets: Secret[] = [];
  eachLeaf(value, key, {
    leaf(leaf, holder): void {
      if (leaf !== MASK && (typeof leaf === 'string' || typeof leaf === 'number'))
        secrets.push({ text: `${leaf}`, key: holder, isLabelled });
    },
    key(text): void {
      if (!isFieldName(text) && (isLabelled || /[\d@]/.test(text))) secrets.push({ text, key: undefined, isLabelled });
    },
  });
  return secrets;
}

/** Case and punctuation do not hide an echo. `number` is set if the text is one number and nothing else. */
function read(text: string): { words: string[]; number?: Token } {
  const words: string[] = [];
  let last: Token | undefined;
  eachToken(text, (token) => {
    if (token.kind === 'mark') return;
    words.push(token.text.toLowerCase());
    last = token;
  });
  return { words, number: words.length === 1 && last?.kind === 'number' ? last : undefined };
}

/** The spellings under which a value counts as the same value. */
function spellings({ text, key }: Secret): string[] {
  if (text.length > SHORT_TEXT) return [text];
  const { words, number } = read(text);
  return [words.join(' ')].concat((number && saysCents(key) && centsAsMoney(number.text)) || []);
}

/** As `9912` is in `ACC-9912`, and `2027` in `2027/01/02`. */
function isPartOfId(text: string, { start, end }: Token): boolean {
  return (
    /(?:\w-|\d[/:])$/.test(text.slice(Math.max(0, start - 2), start)) ||
    /^(?:-\w|[/:]\d)/.test(text.slice(end, end + 2))
  );
}

/** Redacts the repetitions of withheld values. */
export class Echoes {
  /** Whether each is labelled. */
  private readonly numbers = new Map<string, boolean>();
  /** Too common to redact, except where they are written as money. */
  private readonly amounts = new Set<string>();
  private readonly wordLists: string[][] = [];
  /** Longest first. Reading a long value can wait for a text that is long enough to repeat it. */
  private readonly unread: Secret[] = [];
  private phrases?: Phrases;

  /** An undeclared value that is also in `passing` is no secret. */
  constructor(secrets: readonly Secret[], passing?: unknown) {
    let spared: Set<string> | undefined;
    const isSpared = (secret: Secret): boolean => {
      spared ??= new Set(secretsIn(passing, undefined, false).flatMap(spellings));
      return spellings(secret).some((spelling) => spared?.has(spelling));
    };
    for (const secret of secrets) {
      if (!secret.isLabelled && isSpared(secret)) continue;
      if (secret.text.length > SHORT_TEXT) this.unread.push(secret);
      else this.add(secret);
    }
    this.unread.sort((a, b) => b.text.length - a.text.length);
  }

  get isEmpty(): boolean {
    return this.numbers.size + this.amounts.size + this.wordLists.length + this.unread.length === 0;
  }

  /** A text for which `isExempt` holds is left as it is. */
  redact<T>(value: T, path: Path, isExempt?: (text: string) => boolean): { value: T; withheld: Withheld[] } {
    if (this.isEmpty) return { value, withheld: [] };
    return rewrite(value, path, (text, key) => {
      const spans = isExempt?.(text) ? [] : this.find(text, key);
      if (spans.length === 0) return undefined;
      const kept = spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start));
      return { text: [...kept, text.slice(spans.at(-1)?.[1])].join(ECHO), reasons: ['echo'] };
    });
  }

  private add({ text, key, isLabelled }: Secret): void {
    const { words, number } = read(text);
    if (number) this.addNumber(number, text, key, isLabelled);
    else if (isDistinctive(words, text, isLabelled)) {
      this.wordLists.push(words);
      this.phrases = undefined;
    }
  }

  private addNumber(number: Token, text: string, key: string | undefined, isLabelled: boolean): void {
    if (isDistinctiveNumber(number.text))
      this.numbers.set(number.text, isLabelled || this.numbers.get(number.text) === true);
    const amount = saysCents(key) ? centsAsMoney(number.text) : (isLabelled || isMoney(text, number)) && number.text;
    if (amount && amount !== '0') this.amounts.add(amount);
  }

  /** Reads well ahead, so that the phrases are rebuilt only when the longest text so far has doubled. */
  private phrasesFor(text: string): Phrases {
    const nextLength = (): number => this.unread.at(-1)?.text.length ?? Infinity;
    const reach = Math.max(text.length, SHORT_TEXT);
    if (nextLength() <= 4 * reach) while (nextLength() <= 8 * reach) this.add(this.unread.pop() as Secret);
    this.phrases ??= new Phrases(this.wordLists);
    return this.phrases;
  }

  private isSecretNumber(text: string, key: string | undefined, token: Token): boolean {
    const isLabelled = this.numbers.get(token.text);
    if (isLabelled !== undefined) return isLabelled || !isPartOfId(text, token);
    if (saysCents(key) && this.amounts.has(centsAsMoney(token.text) ?? '')) return true;
    return this.amounts.has(token.text) && isMoney(text, token);
  }

  /** In order, with those that overlap joined. */
  find(text: string, key: string | undefined): [start: number, end: number][] {
    const phrases = this.phrasesFor(text);
    const spans: [number, number][] = [];
    const starts: number[] = [];
    let state = START;
    eachToken(text, (token) => {
      if (token.kind === 'mark') return;
      state = phrases.next(state, token.text.toLowerCase());
      if (state === START) starts.length = 0;
      starts.push(token.start);
      const words =
        phrases.longestAt(state) || (token.kind === 'number' && this.isSecretNumber(text, key, token) ? 1 : 0);
      if (words === 0) return;
      let start = starts.at(-words) as number;
      while ((spans.at(-1)?.[1] ?? -1) > start) start = Math.min(start, spans.pop()?.[0] ?? start);
      spans.push([start, token.end]);
    });
    return spans;
  }
}
