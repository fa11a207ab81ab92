import { endOf, type Finding, matchFrom } from './finding.js';
import { NAME_HINT, type SecretName, secretName } from './secret-names.js';
import { isPlaceholder, isSecret, isUnexpectedWord, looksLikeCode, looksRandom } from './secret-values.js';

const HINT = new RegExp(NAME_HINT, 'gi');
const NAME_REST = /[\w-]{0,64}(?: (?:key|token|secret|phrase|code)\b)?/iy;
const NAME_START =
  /(?:\b(?:api|access|secret|secret access|private|client|auth|bearer|refresh|session|page|next) )?[\w.-]*$/i;

/** From the end of a name to the start of its value, in each of the ways that the two are written together. */
const ASSIGNMENT =
  /(?:\\{0,7}["'`]|\*\*)?\]?(?:: ?(?:str|string|String|&str) ?(?==))?[ \t]{0,32}(:=|=>|[:=：]|%3D)(?![=:])(?:\*\*(?= ))?[ \t\u00A0]{0,32}/y;
const PROSE =
  /(?: (?:for|to|of|on) [^\s,;]{1,40}(?: [^\s,;]{1,40}){0,3}?)?(?: (?:is|was)(?: now| still)?:?| (?:(?:has been |was )?(?:set|changed|reset) )?to|:| [-–—])[ \u00A0]{1,4}/y;
const PAIR = /["']?,?\s{1,40}["']?[Vv]alue["']? ?[:=] ?/y;
const ARGUMENT = /["'], ?(?=["'])|\((?=["'][^"'\n]{1,128}["']\))/y;
const ELEMENT = />([^<\n]{1,4096})<\//y;
const SPACE = /[ \t]{1,8}/y;

const QUOTED = /[brfuL@]?(\\{0,7}["'`“‘])/y;
const BARE = /[^\s"'`\\]+/y;
const CLOSING: Readonly<Record<string, string>> = { '“': '”', '‘': '’' };
const LONGEST_QUOTE = 8192;

type Setting = 'assignment' | 'prose' | 'flag' | 'beside';

/** Finds secrets that have no format of their own, by the name that they are given. */
export function findNamedSecrets(text: string, key: string | undefined, found: Finding[]): void {
  const holder = key === undefined ? undefined : secretName(key);
  if (holder && !matchFrom(SCHEME, text, 0) && isSecret(text, holder))
    found.push({ start: 0, end: text.length, kind: holder.kind });
  if (key !== undefined && isHeader(key)) headerValue(text, 0, key, found);

  for (let hint = matchFrom(HINT, text, 0); hint; ) {
    const known = found.length;
    const nameEnd = endOf(matchFrom(NAME_REST, text, endOf(hint)) ?? hint);
    if (matchFrom(MAY_HAVE_VALUE, text, nameEnd)) secretAfter(text, hint.index, nameEnd, found);
    hint = matchFrom(HINT, text, found.length > known ? Math.max(nameEnd, found.at(-1)?.end ?? 0) : nameEnd);
  }
}

/** Rules out most mentions in prose and code before their name is looked at. */
const MAY_HAVE_VALUE =
  /[\\"'`*\]:=：%>\t]|\(["']|\r?\n\s{1,40}value|[ \u00A0](?:(?:is|was|to|for|of|on|has|set|changed|reset) |[^a-z]|[a-z]{1,24}[^a-z\s,.;:)]|[a-z]{4,32}(?:$|\r?\n| -| [|&>]))/y;

function secretAfter(text: string, hint: number, nameEnd: number, found: Finding[]): void {
  const before = text.slice(Math.max(0, hint - 48), hint);
  const name = (NAME_START.exec(before)?.[0] ?? '') + text.slice(hint, nameEnd);
  const opener = text.charAt(nameEnd - name.length - 1);
  const assignment = matchFrom(ASSIGNMENT, text, nameEnd);
  const argument = matchFrom(ARGUMENT, text, nameEnd);

  if (isHeader(name)) {
    const separator = assignment ?? argument ?? matchFrom(SPACE, text, nameEnd);
    if (separator && headerValue(text, /^bearer$/i.test(name) ? hint : endOf(separator), name, found)) return;
  }
  const secret = /[?&;]/.test(opener) && SIGNATURE.test(name) ? SIGNED_URL : secretName(name);
  if (!secret) return;

  const take = (separator: RegExpExecArray | null, setting: Setting): boolean => {
    const span =
      separator && valueAt(text, endOf(separator), { secret, setting, name, opener, separator: separator[0] });
    if (span) found.push({ ...span, kind: secret.kind });
    return Boolean(span);
  };
  if (assignment) {
    // `cond ? 'password' : 'text'` is no assignment.
    if (
      !/^["'] :/.test(assignment[0]) ||
      !/\? ?["']$/.test(text.slice(Math.max(0, hint - 48), nameEnd - name.length))
    ) {
      take(assignment, 'assignment');
    }
  } else if (opener === '<' || opener === ':') {
    const value = matchFrom(ELEMENT, text, nameEnd)?.[1];
    if (value && isSecret(value, secret))
      found.push({ start: nameEnd + 1, end: nameEnd + 1 + value.length, kind: secret.kind });
  } else if (!take(matchFrom(PAIR, text, nameEnd), 'assignment') && !take(matchFrom(PROSE, text, nameEnd), 'prose')) {
    const isFlag = name.startsWith('-') || (/^[A-Z_]+_[A-Z]+$/.test(name) && /\bENV [A-Z_]*$/.test(before));
    take(argument ?? matchFrom(SPACE, text, nameEnd), isFlag ? 'flag' : 'beside');
  }
}

const SIGNATURE = /^(?:sig|x-(?:amz|goog)-signature|key)$/i;
const SIGNED_URL: SecretName = { kind: 'token', strength: 'possible' };

interface Site {
  secret: SecretName;
  setting: Setting;
  name: string;
  /** The character before the name. */
  opener: string;
  separator: string;
}

type Span = Omit<Finding, 'kind'>;

function valueAt(text: string, position: number, site: Site): Span | undefined {
  const opening = matchFrom(QUOTED, text, position);
  const quote = opening?.[1];
  if (!opening || quote === undefined) return bareValueAt(text, position, site);
  // In `'password=' + x`, the quote ends the text that the name is in.
  if (/^[ ,;)\]}]|^\+|^\.\w+\(/.test(text.slice(endOf(opening), endOf(opening) + 12))) return undefined;

  const start = endOf(opening);
  const end = closingQuote(text, start, CLOSING[quote] ?? quote);
  if (end === undefined) return bareValueAt(text, start, { ...site, setting: 'beside' });
  const value = text.slice(start, end);
  const needsMore = site.setting === 'beside' || (site.setting === 'prose' && quote === '`');
  return isSecret(value, site.secret) && !(needsMore && !isUnusual(value)) ? { start, end } : undefined;
}

function closingQuote(text: string, start: number, quote: string): number | undefined {
  const limit = Math.min(text.length, start + LONGEST_QUOTE);
  for (let at = start; at < limit && text[at] !== '\n'; at++) {
    if (text.startsWith(quote, at)) return at;
    if (text[at] === '\\') at++;
  }
  return undefined;
}

/** Holds a digit or a symbol beside its letters, as no word of a sentence does. */
function isUnusual(value: string): boolean {
  return (
    /^(?=.*\p{L})(?=.*(?:\d|[!@#$%^&*+=?].))\S{6}/u.test(value.slice(0, 256)) &&
    !/^\d+-?[a-z]+$|^[A-Z]+-\d+$|\]\(/.test(value)
  );
}

const BARE_IN_URL = /[^\s"'`\\&#<>]+/y;
const BARE_IN_LIST = /[^\s"'`\\;]+/y;
const LINE_END = /[ \t]{0,32}(?:$|#|(?:\r?\n|\\n)(?!\s{0,64}[})\]]))/y;
const CLAUSE_END = /$|[.,;!\r\n]| and | but /y;
const LONGEST_UNJUDGED = 256;

function bareValueAt(text: string, start: number, site: Site): Span | undefined {
  const { secret, setting, name, opener, separator } = site;
  const inUrl = opener === '?' || opener === '&';
  const tight = setting === 'assignment' && !/[ \t:>]/.test(separator);
  const pattern = inUrl ? BARE_IN_URL : tight && (opener === ';' || !/^[A-Z\d_]+$/.test(name)) ? BARE_IN_LIST : BARE;
  // Judging the head alone keeps `token=token=…` from being read once for each name.
  const head = matchFrom(pattern, text.slice(start, start + LONGEST_UNJUDGED), 0)?.[0];
  if (head === undefined) return undefined;
  const value = head.replace(/&\w+=.*|<\/.*|[,;][\w-]+[=:].*/, '').replace(/(?<=.)[.,;:)\]}]{1,8}$/, '');
  if (!isSecret(value, secret) || isPlaceholder(head)) return undefined;

  let end = start + value.length;
  if (value.length === LONGEST_UNJUDGED) end = start + (matchFrom(pattern, text, start)?.[0].length ?? 0);
  const span = { start, end };
  const isPassword = secret.kind === 'password';
  if (/^\d+$/.test(value)) return isPassword && value.length >= (setting === 'beside' ? 6 : 4) ? span : undefined;

  if (setting === 'prose' || setting === 'beside') {
    if (!isPassword) return value.length >= 16 && looksRandom(value) && !looksLikeCode(value) ? span : undefined;
    if (isUnusual(value)) return looksLikeCode(value) ? undefined : span;
    const stated = /^(?: for .*)? (?:is|was)/.test(separator) && matchFrom(CLAUSE_END, text, end);
    return stated && isUnexpectedWord(value) ? span : undefined;
  }
  if (setting === 'flag')
    return !value.startsWith('-') && (isUnusual(value) || isUnexpectedWord(value)) ? span : undefined;

  const neverCode = tight && (inUrl || opener === ';' || name.startsWith('-') || /^[A-Z\d_]+$/.test(name));
  if (neverCode) return /^[\w.]+[([]|^[({]|^process\.env/.test(head) ? undefined : span;
  if (!looksLikeCode(value)) return isPassword || /\d/.test(value) ? span : undefined;
  const isSetting = (tight || separator.includes(':')) && head === value && matchFrom(LINE_END, text, end);
  return isPassword && isSetting && (isUnexpectedWord(value) || /^(?:secret|[A-Z][a-z]+[A-Za-z]*!)$/.test(value))
    ? span
    : undefined;
}

function isHeader(name: string): boolean {
  return /(?:authorization|^bearer|^(?:set-?)?cookies?)$/i.test(name.slice(-32));
}

const SCHEME = /(?:\\{0,7}["'`])?(?:bearer|basic|token|bot|api-?key|negotiate|ntlm|ssws|oauth) {1,4}([\w+/=.~:%|-]+)/iy;
const COOKIE = /(?:\\{0,7}["'`])?[; ]{0,4}([\w.-]{1,64})=([^\s;"'`\\]*)/y;
const SESSION_COOKIE = /sess|sid$|auth|token|jwt|login|remember/i;

/** Takes the credential from an `Authorization` or `Cookie` header. */
function headerValue(text: string, position: number, name: string, found: Finding[]): boolean {
  const known = found.length;
  if (/cookie/i.test(name)) {
    for (let pair = matchFrom(COOKIE, text, position), count = 0; pair && count < 100; count++) {
      const [, cookie = '', value = ''] = pair;
      if (SESSION_COOKIE.test(cookie) && value.length >= 8 && !isPlaceholder(value) && /\d/.test(value)) {
        found.push({ start: endOf(pair) - value.length, end: endOf(pair), kind: 'token' });
      }
      pair = matchFrom(COOKIE, text, endOf(pair));
    }
    return true;
  }
  const match = matchFrom(SCHEME, text, position);
  const value = match?.[1]?.replace(/[.:]$/, '');
  if (!match?.[1] || value === undefined) return false;
  const inHeader = !/^bearer$/i.test(name);
  const isCredential = looksRandom(value) ? value.length >= (inHeader ? 6 : 12) : inHeader && /\d|=$|.{20}/.test(value);
  if (isCredential && !isPlaceholder(value) && !/^[A-Z_]+$/.test(value)) {
    const start = endOf(match) - match[1].length;
    found.push({ start, end: start + value.length, kind: 'token' });
  }
  return found.length > known;
}
