import { EVERY_ITEM, groundedSteps } from '../../disclosure/contract/inspect.js';
import { eachLeaf } from '../../disclosure/text/leaves.js';
import { Phrases, START } from '../../disclosure/text/phrases.js';
import {
  centsAsMoney,
  eachToken,
  isMoney,
  isNegative,
  saysCents,
  type Token,
  tokensOf,
} from '../../disclosure/text/tokens.js';
import type { Denial } from '../../policy/denial.js';
import { sha256 } from '../../wire/digest.js';
import { asBytes, formatPath, isBytes, isPlainObject, own, type Path } from '../../wire/value.js';

export interface Subject {
  root: 'context' | 'params';
  value: unknown;
  target?: string;
}

export interface Source {
  name: string;
  value: unknown;
}

type Grounded = { path: string; source: string }[];

/** One string or number that must occur in a source. */
interface Claim {
  /** As the policy lists it. */
  listed: string;
  path: Path;
  /** A number is sought by any of its `readings`, and anything else as a phrase. */
  readings: string[];
  words: string[];
}

const MONEY_KEY = /dollars|euros|(?:usd|eur|gbp)$/i;

const textOf = (leaf: unknown): string => (isBytes(leaf) ? `bytes${sha256(asBytes(leaf))}` : String(leaf));
const signOf = (text: string, token: Token): string => (isNegative(text, token) && token.text !== '0' ? '-' : '');

/** Cents meet money only as the same amount, so that 35 cents are not grounded by $35. */
function soughtAs(text: string, token: Token, key: string | undefined): string[] {
  const sign = signOf(text, token);
  const number = sign + token.text;
  if (!saysCents(key)) return [`plain ${number}`, `money ${number}`];
  const amount = centsAsMoney(token.text);
  return [`plain ${number}`].concat(amount ? `money ${sign}${amount}` : []);
}

function offeredAs(text: string, token: Token, key: string | undefined, isNumber: boolean): string[] {
  const sign = signOf(text, token);
  const number = sign + token.text;
  const isCents =
    (saysCents(key) && text.length <= token.end - token.start + 1 && !/\p{Sc}/u.test(text)) ||
    /^ ?cents\b/.test(text.slice(token.end, token.end + 7));
  const isAmount = isMoney(text, token) || (isNumber && /\.\d$/.test(text)) || MONEY_KEY.test(key ?? '');
  if (isAmount && !isCents) return [`money ${number}`];
  const amount = isCents && centsAsMoney(token.text);
  return [`plain ${number}`].concat(amount ? `money ${sign}${amount}` : []);
}

function claimOf(leaf: unknown, key: string | undefined): Pick<Claim, 'readings' | 'words'> {
  const text = textOf(leaf);
  const tokens = tokensOf(text);
  const quoted = tokens.length > 2 && tokens[0]?.text === '"' && tokens.at(-1)?.text === '"';
  const words = quoted ? tokens.slice(1, -1) : tokens;
  const [number, ...others] = words.filter((token) => !/^[\p{Sc}+−-]$/u.test(token.text));
  const isNumber = number?.kind === 'number' && others.length === 0;
  if (isNumber) return { readings: soughtAs(text, number, key), words: [] };
  return { readings: [], words: words.map((token) => token.text) };
}

/** An array where the path expects one value has each of its items checked. */
function* valuesAt(value: unknown, steps: readonly string[], path: Path): Generator<[Path, unknown]> {
  const [step, ...rest] = steps;
  if (step === undefined) yield [path, value];
  else if (Array.isArray(value)) {
    const next = step === EVERY_ITEM ? rest : steps;
    for (const [index, item] of value.entries()) yield* valuesAt(item, next, [...path, index]);
  } else if (step === EVERY_ITEM) yield* valuesAt(value, rest, path);
  else if (isPlainObject(value)) yield* valuesAt(own(value, step), rest, [...path, step]);
}

function claimsAt(listed: string, { root, value, target }: Subject): Claim[] {
  const places = [...valuesAt(value, groundedSteps(listed) ?? [], [root])];
  if (listed === 'target' && root === 'params') places.unshift([['target'], target]);
  const claims: Claim[] = [];
  for (const [path, found] of places) {
    const holder = path.findLast((step) => typeof step === 'string');
    eachLeaf(found, holder, { leaf: (leaf, key) => claims.push({ listed, path, ...claimOf(leaf, key) }) });
  }
  return claims.filter(({ readings, words }) => readings.length + words.length > 0);
}

/** For each claim, the name of the first source that holds it. */
function attribute(claims: readonly Claim[], sources: readonly Source[]): (string | undefined)[] {
  const phrases = new Phrases(claims.map(({ words }) => words));
  const sought = new Set(claims.flatMap(({ readings }) => readings));
  const readingSources = new Map<string, number>();
  const stateSources = new Map<number, number>();
  const sourceOf = ({ readings }: Claim, index: number): number =>
    Math.min(
      stateSources.get(phrases.ends[index] ?? START) ?? Infinity,
      ...readings.map((reading) => readingSources.get(reading) ?? Infinity),
    );
  let settled = 0;

  function scan(source: number, leaf: unknown, key?: string): void {
    while (settled < claims.length && sourceOf(claims[settled] as Claim, settled) < Infinity) settled++;
    if (settled === claims.length) return;
    const text = textOf(leaf);
    let state = START;
    eachToken(text, (token) => {
      state = phrases.next(state, token.text);
      for (let end = state; end !== START && !stateSources.has(end); end = phrases.fallback(end)) {
        stateSources.set(end, source);
      }
      if (token.kind !== 'number' || sought.size === 0) return;
      for (const reading of offeredAs(text, token, key, typeof leaf === 'number')) {
        if (sought.has(reading) && !readingSources.has(reading)) readingSources.set(reading, source);
      }
    });
  }

  for (const [source, { value }] of sources.entries()) {
    if (settled === claims.length) break;
    eachLeaf(value, undefined, { leaf: (leaf, key) => scan(source, leaf, key), key: (key) => scan(source, key) });
  }
  return claims.map((claim, index) => sources[sourceOf(claim, index)]?.name);
}

const identityOf = ({ readings, words }: Claim): string => JSON.stringify([readings, words]);

/** What one run was given or looked up. It remembers where it has found each value. */
export class Grounds {
  private readonly found = new Map<string, string | undefined>();

  constructor(private readonly sources: readonly Source[]) {}

  /** Seeks many calls' values in one pass, where checking them one by one would read the sources once for each. */
  seekAhead(calls: readonly { paths: readonly string[]; subject: Subject }[]): void {
    this.seek(calls.flatMap(({ paths, subject }) => paths.flatMap((path) => claimsAt(path, subject))));
  }

  /** Checks that every value at `paths` occurs in a source, and says in which. */
  check(paths: readonly string[], subject: Subject): Grounded | Denial {
    const claims = paths.flatMap((path) => claimsAt(path, subject));
    this.seek(claims);
    const grounded = new Map<string, Grounded[number]>();
    for (const claim of claims) {
      const source = this.found.get(identityOf(claim));
      if (source === undefined) return missing(formatPath(claim.path));
      grounded.set(`${claim.listed} ${source}`, { path: claim.listed, source });
    }
    return [...grounded.values()];
  }

  private seek(claims: readonly Claim[]): void {
    const fresh = claims.filter((claim) => !this.found.has(identityOf(claim)));
    if (fresh.length === 0) return;
    const names = attribute(fresh, this.sources);
    for (const [index, claim] of fresh.entries()) this.found.set(identityOf(claim), names[index]);
  }
}

function missing(path: string): Denial {
  return {
    code: 'grounding.missing',
    message: `${path} does not occur in what this run was given, or in a tool result that it recorded.`,
    remedy: 'Copy the value exactly from what you were given, or look it up with a tool and record the result.',
    path,
  };
}
