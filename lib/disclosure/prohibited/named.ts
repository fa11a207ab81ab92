import { endOf, type Finding, matchFrom, type Span } from './finding.js';
import { findHeaderCredentials, isHeader, startsWithScheme } from './headers.js';
import { isPostcode } from './holders.js';
import type { KeywordReader } from './keywords.js';
import { type Naming, valueAt } from './named-value.js';
import { HINTS, hasHint, PASSWORD, type SecretName, secretName } from './secret-names.js';
import { isSecret, isUnusual, looksLikeCode } from './secret-values.js';

/** `pin` and `sig` are also the middle of many words. */
const SHORT_HINT_IN_WORD = /(?<=pin|sig)(?!(?:nature|[_-]?code|[_-]?number)?\b)/iy;
const NAME_REST = /[\w-]{0,64}(?: (?:key|token|secret|phrase|code|number)\b)?/iy;
const NAME_START =
  /(?<=((?:\b(?:api|access|secret access|secret|private|client|auth|bearer|refresh|session|page|next|boarding|prior|payment|card|return|work|travel|mot de) )?[\w.-]{0,48}))/iy;
/** Rules out most mentions in prose and code before their name is looked at. */
const MAY_HAVE_VALUE =
  /[\\"'`*\]:=：%<>\t]|.\[[\d;]{0,16}m|,\w{0,9}Value=|\(["']|\r?\n\s{1,40}\w{0,9}[Vv]alue|[ \u00A0](?:(?:is|was|to|for|of|on|has|will|set|changed|reset)[ :]|[^a-z]|[a-z]{1,24}[^a-z\s,.;:)]|[a-z]{4,32}(?:$|\r?\n| -| [|&>]))/y;

// What stands between a name and its value, in each of the ways that the two are written together.
const STYLE = String.raw`(?:(?:\x1b|\\u001b|\\x1b|\\033|\\e)\[[\d;]{0,16}m|</?(?:b|strong|i|em|u|span|code|tt|font|label|p|div|td|th|dt|dd|br)(?: [^<>]{0,80})?/?>|&nbsp;)`;
const GAP = String.raw`[ \t\u00A0]{0,32}(?:${STYLE}[ \t\u00A0]{0,8}){0,6}`;
/** A prompt's default or its aside: `Secret Access Key [None]:`, `Password (again):`. */
const ASIDE = String.raw`(?: (?:\[[^\]\n]{1,40}\]|\([^)\n]{1,40}\))(?=:))?`;
const ASSIGNMENT = new RegExp(
  String.raw`(?:\\{0,7}["'\x60]|\*\*)?\]?(?:: ?(?:str|string|String|&str) ?(?==))?${ASIDE}${GAP}(?::=|=>|[:=：]|%3D)(?![=:])(?:\*\*(?= ))?${GAP}`,
  'y',
);
const PROSE = new RegExp(
  String.raw`(?: (?:for|to|of|on) [^\s,;]{1,40}(?: [^\s,;]{1,40}){0,3}?)?(?:(?: (?:is|was|will be)(?: now| still)?| (?:(?:has been |was |is )?(?:set|changed|reset) )?to)(?: ?:\s{0,8}|[ \u00A0])|(?::| [-–—])[ \u00A0])${GAP}(?:\*\*(?=\S{1,128}\*\*))?`,
  'y',
);
const PAIR = /["']?(?:,\s{0,40}|\s{1,40})["']?(?:(?:Parameter|Option|Attribute)?[Vv]alue|content)["']? ?[:=] ?/y;
const CELL = new RegExp(String.raw`(?=</)${GAP}| \| `, 'y');
/** Goes on from a password to the one that replaces it. */
const SUCCESSOR = /["']?[,.;]? (?:and |but )?(?:[Tt]he|[Mm]y) (?:new|old|current) one (?:is|was):? /y;
/** The value comes first in `use x as the password` and `x is your password`. */
const VALUE_BEFORE =
  /(?<=(?:^|\s)["'`]?([^\s"'`]{6,128})["'`]? (?:as|is) (?:the|your|my) (?:new |temporary )?)password(?=$|[.,;!\r\n]| (?:for|to|and|when) )/dy;
const ARGUMENT = /["'], ?(?=["'])|\((?=["'][^"'\n]{1,128}["']\))/y;
const ELEMENT = /(?: [\w:]{1,32}="[^"<>\n]{0,200}"){0,4}>([^<\n]{1,4096})<\//y;
const NEXT_LINE = /:(?: [|>]-?)? ?\r?\n[ \t]{0,32}(?=\S{1,256}(?<!:)(?:\r?\n|$))/y;
const SPACE = /[ \t]{1,8}/y;

/** These name a secret only in a URL. */
const SIGNATURE = /^(?:sig|x-(?:amz|goog)-signature|key|code)$/i;
const SIGNED_URL: SecretName = { kind: 'token', strength: 'possible' };
/** A shorter `code` is a coupon or a status. */
const SHORTEST_CODE = 32;

/** Secrets that have no format of their own, found by the name that the text gives them. */
export const namedSecrets: KeywordReader = {
  keywords: HINTS,
  anyCase: true,
  read(text, hint, found) {
    const hintEnd = endOf(hint) - (/\W$/.test(hint[0]) ? 1 : 0);
    if (hint[0] === 'pass') findBeforeName(text, hint.index, found);
    if (matchFrom(SHORT_HINT_IN_WORD, text, hintEnd)) return hintEnd;
    const end = endOf(matchFrom(NAME_REST, text, hintEnd) ?? hint);
    return matchFrom(MAY_HAVE_VALUE, text, end) ? findAfterName(text, hint.index, end, found) : end;
  },
};

/** Finds a secret by the name of the property that holds it. */
export function findUnderKey(text: string, key: string | undefined, found: Finding[]): void {
  if (key === undefined || !hasHint(key)) return;
  if (isHeader(key)) findHeaderCredentials(text, 0, key, found);
  const secret = secretName(key);
  if (secret && !startsWithScheme(text) && isSecret(text, secret)) {
    found.push({ start: 0, end: text.length, kind: secret.kind });
  }
}

function findBeforeName(text: string, name: number, found: Finding[]): void {
  const [start = 0, end = 0] = matchFrom(VALUE_BEFORE, text, name)?.indices?.[1] ?? [];
  const value = text.slice(start, end);
  if (isUnusual(value) && !looksLikeCode(value) && isSecret(value, PASSWORD))
    found.push({ start, end, kind: 'password' });
}

/** Returns where to read on. */
function findAfterName(text: string, hint: number, nameEnd: number, found: Finding[]): number {
  const nameStart = hint - (matchFrom(NAME_START, text, hint)?.[1]?.length ?? 0);
  const opener = text.charAt(nameStart - 1);
  const written = text.slice(nameStart, nameEnd);
  // A terminal's colour code runs into the name.
  const name = opener === '[' || opener === ';' ? written.replace(/^\d+m/, '') : written;
  // Neither `[redacted:token]` nor the `:secret:` of an ARN introduces a value.
  if (opener === ':' && /[:\]]/.test(text.charAt(nameEnd))) return nameEnd;

  if (isHeader(name)) {
    const separator = [ASSIGNMENT, ARGUMENT, SPACE].map((form) => matchFrom(form, text, nameEnd)).find(Boolean);
    const start = separator && (/^bearer$/i.test(name) ? hint : endOf(separator));
    const end = typeof start === 'number' ? findHeaderCredentials(text, start, name, found) : undefined;
    if (end !== undefined) return end;
  }

  const secret = /[?&;]/.test(opener) && SIGNATURE.test(name) ? SIGNED_URL : secretName(name);
  if (!secret) return nameEnd;
  const before = text.slice(Math.max(0, nameStart - 200), nameStart);
  const naming = { secret, name, before };
  const span = valueAfter(text, nameEnd, naming);
  if (!span) return nameEnd;
  const value = text.slice(span.start, span.end);
  if (isPostcode(name, value, () => before.slice(-80)) || (name === 'code' && value.length < SHORTEST_CODE))
    return nameEnd;
  found.push({ ...span, kind: secret.kind });
  const separator = matchFrom(SUCCESSOR, text, span.end);
  const next = separator && valueAt(text, separator, 'prose', naming);
  if (next) found.push({ ...next, kind: secret.kind });
  return (next ?? span).end;
}

function valueAfter(text: string, nameEnd: number, naming: Naming): Span | undefined {
  const { name, before, secret } = naming;
  const after = (form: RegExp, setting: Parameters<typeof valueAt>[2]): Span | undefined => {
    const separator = matchFrom(form, text, nameEnd);
    return separator ? valueAt(text, separator, setting, naming) : undefined;
  };

  if (matchFrom(ASSIGNMENT, text, nameEnd)) {
    const inTernary = /\? ?["']$/.test(before.slice(-3)) && text[nameEnd + 1] === ' ';
    return inTernary ? undefined : (after(ASSIGNMENT, 'assignment') ?? after(NEXT_LINE, 'beside'));
  }
  const element = /[<:]$/.test(before.slice(-1)) ? matchFrom(ELEMENT, text, nameEnd) : null;
  if (element?.[1]) {
    const end = endOf(element) - 2;
    return isSecret(element[1], secret) ? { start: end - element[1].length, end } : undefined;
  }

  const isFlag = name.startsWith('-') || before.endsWith('ENV ');
  const isVerb = /^pass$/i.test(name) && !/user|login/i.test(before.slice(-48));
  return (
    after(PAIR, 'assignment') ??
    after(PROSE, 'prose') ??
    after(ARGUMENT, 'beside') ??
    after(CELL, 'beside') ??
    (isVerb ? undefined : after(SPACE, isFlag ? 'flag' : 'beside'))
  );
}
