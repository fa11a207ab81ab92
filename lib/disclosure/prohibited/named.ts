import { endOf, type Finding, matchFrom, type Span } from './finding.js';
import { findHeaderCredentials, isHeader, startsWithScheme } from './headers.js';
import { type Naming, valueAt } from './named-value.js';
import { nextHint, type SecretName, secretName } from './secret-names.js';
import { isSecret } from './secret-values.js';

/** `pin` and `sig` are also the middle of many words. */
const SHORT_HINT_IN_WORD = /(?<=pin|sig)(?!(?:nature|[_-]?code|[_-]?number)?\b)/iy;
const NAME_REST = /[\w-]{0,64}(?: (?:key|token|secret|phrase|code|number)\b)?/iy;
const NAME_START =
  /(?<=((?:\b(?:api|access|secret access|secret|private|client|auth|bearer|refresh|session|page|next|boarding) )?[\w.-]{0,48}))/iy;
/** Rules out most mentions in prose and code before their name is looked at. */
const MAY_HAVE_VALUE =
  /[\\"'`*\]:=：%>\t]|\(["']|\r?\n\s{1,40}value|[ \u00A0](?:(?:is|was|to|for|of|on|has|set|changed|reset) |[^a-z]|[a-z]{1,24}[^a-z\s,.;:)]|[a-z]{4,32}(?:$|\r?\n| -| [|&>]))/y;

// What stands between a name and its value, in each of the ways that the two are written together.
const ASSIGNMENT =
  /(?:\\{0,7}["'`]|\*\*)?\]?(?:: ?(?:str|string|String|&str) ?(?==))?[ \t]{0,32}(?::=|=>|[:=：]|%3D)(?![=:])(?:\*\*(?= ))?[ \t\u00A0]{0,32}/y;
const PROSE =
  /(?: (?:for|to|of|on) [^\s,;]{1,40}(?: [^\s,;]{1,40}){0,3}?)?(?: (?:is|was)(?: now| still)?:?| (?:(?:has been |was )?(?:set|changed|reset) )?to|:| [-–—])[ \u00A0]{1,4}/y;
const PAIR = /["']?,?\s{1,40}["']?[Vv]alue["']? ?[:=] ?/y;
const ARGUMENT = /["'], ?(?=["'])|\((?=["'][^"'\n]{1,128}["']\))/y;
const ELEMENT = />([^<\n]{1,4096})<\//y;
const NEXT_LINE = /:(?: [|>]-?)? ?\r?\n[ \t]{0,32}(?=\S{1,256}(?<!:)(?:\r?\n|$))/y;
const SPACE = /[ \t]{1,8}/y;

/** These name a secret only in a URL. */
const SIGNATURE = /^(?:sig|x-(?:amz|goog)-signature|key)$/i;
const SIGNED_URL: SecretName = { kind: 'token', strength: 'possible' };

/** Finds secrets that have no format of their own, by the name that they are given. */
export function findNamedSecrets(text: string, key: string | undefined, found: Finding[]): void {
  if (key !== undefined && nextHint(key, 0)) findUnderKey(text, key, found);

  for (let hint = nextHint(text, 0); hint; ) {
    let end = endOf(hint);
    if (!matchFrom(SHORT_HINT_IN_WORD, text, end)) {
      end = endOf(matchFrom(NAME_REST, text, end) ?? hint);
      if (matchFrom(MAY_HAVE_VALUE, text, end)) end = findAfterName(text, hint.index, end, found);
    }
    hint = nextHint(text, end);
  }
}

function findUnderKey(text: string, key: string, found: Finding[]): void {
  if (isHeader(key)) findHeaderCredentials(text, 0, key, found);
  const secret = secretName(key);
  if (secret && !startsWithScheme(text) && isSecret(text, secret)) {
    found.push({ start: 0, end: text.length, kind: secret.kind });
  }
}

/** Returns where to read on. */
function findAfterName(text: string, hint: number, nameEnd: number, found: Finding[]): number {
  const nameStart = hint - (matchFrom(NAME_START, text, hint)?.[1]?.length ?? 0);
  const name = text.slice(nameStart, nameEnd);
  const opener = text.charAt(nameStart - 1);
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
  const span = valueAfter(text, nameEnd, { secret, name, before });
  if (span) found.push({ ...span, kind: secret.kind });
  return span?.end ?? nameEnd;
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
  const element = /[<:]$/.test(before.slice(-1)) ? matchFrom(ELEMENT, text, nameEnd)?.[1] : undefined;
  if (element) return isSecret(element, secret) ? { start: nameEnd + 1, end: nameEnd + 1 + element.length } : undefined;

  const isFlag = name.startsWith('-') || before.endsWith('ENV ');
  const isVerb = /^pass$/i.test(name) && !/user|login/i.test(before.slice(-48));
  return (
    after(PAIR, 'assignment') ??
    after(PROSE, 'prose') ??
    after(ARGUMENT, 'beside') ??
    (isVerb ? undefined : after(SPACE, isFlag ? 'flag' : 'beside'))
  );
}
