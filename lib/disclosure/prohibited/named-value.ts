import { endOf, matchFrom, type Span } from './finding.js';
import { PASSWORD, type SecretName } from './secret-names.js';
import { isPlaceholder, isSecret, isUnexpectedWord, isUnusual, looksLikeCode, looksRandom } from './secret-values.js';

/** A secret's name as it stands in a text. */
export interface Naming {
  secret: SecretName;
  name: string;
  before: string;
}

/** `password=x`, `the password is x`, `--password x` and `password x`: each leaves more doubt that x is the value. */
type Setting = 'assignment' | 'prose' | 'flag' | 'beside';

const OPENING_QUOTE = /[brfuL@]?(\\{0,7}["'`“‘])/y;
const CLOSING_QUOTES: Readonly<Record<string, string>> = { '“': '”', '‘': '’' };
/** In `'password=' + x`, the quote ends the text that the name is in. */
const AFTER_CLOSING_QUOTE = /[ ,;)\]}]|\+ ?[\w$.]{1,64} ?[+;,)]|\.\w{1,32}\(/y;
const LONGEST_QUOTED = 8192;

/** The secret that follows a name's separator, if what follows is one. */
export function valueAt(text: string, separator: RegExpExecArray, setting: Setting, naming: Naming): Span | undefined {
  const opening = matchFrom(OPENING_QUOTE, text, endOf(separator));
  const quote = opening?.[1];
  if (!opening || quote === undefined) return bareValueAt(text, endOf(separator), separator[0], setting, naming);

  const start = endOf(opening);
  if (matchFrom(AFTER_CLOSING_QUOTE, text, start)) return undefined;
  const end = closingQuote(text, start, CLOSING_QUOTES[quote] ?? quote);
  if (end === undefined) return bareValueAt(text, start, separator[0], 'beside', naming);
  const value = text.slice(start, end);
  const doubtful = setting === 'beside' || (setting === 'prose' && quote === '`');
  return isSecret(value, naming.secret) && (!doubtful || isUnusual(value)) ? { start, end } : undefined;
}

function closingQuote(text: string, start: number, quote: string): number | undefined {
  const limit = Math.min(text.length, start + LONGEST_QUOTED);
  for (let at = start; at < limit && text[at] !== '\n'; at++) {
    if (text.startsWith(quote, at)) return at;
    if (text[at] === '\\') at++;
  }
  return undefined;
}

const WORD = /[^\s"'`\\]+/y;
const WORD_IN_URL = /[^\s"'`\\&#<>]+/y;
const WORD_IN_LIST = /[^\s"'`\\;]+/y;
const NEXT_FIELD = /\p{Cc}.*|&\w+=.*|<(?:\/|br\b).*|\*\*[.,]?$|[,;][\w-]+[=:].*/u;
const PUNCTUATION = /(?<=.)[.,;:)\]}]{1,8}$/;
const CONNECTION_STRING = /(?:server|host|data source|user id|uid|database|account ?name|endpoint)=|jdbc:/i;
/** In a connection string only a semicolon ends a value, so it may have spaces. */
const UP_TO_SEMICOLON = /[^\s;="'`\\]{1,64}(?: [^\s;="'`\\]{1,64}){0,7}(?=;)/y;
const LINE_END = /[ \t]{0,32}(?:$|#|(?:\r?\n|\\n)(?!\s{0,64}[})\]]))/y;
const CLAUSE_END = /$|[.,;!\r\n]| and | but /y;
/** Judging only this much keeps `token=token=…` from being read to its end once for each name. */
const JUDGED = 256;

function bareValueAt(
  text: string,
  start: number,
  separator: string,
  setting: Setting,
  naming: Naming,
): Span | undefined {
  const { secret, name, before } = naming;
  const tight = setting === 'assignment' && !/[ \t:>]/.test(separator);
  const inUrl = tight && /[?&]/.test(before.slice(-1));
  const inConnectionString = tight && before.trimEnd().endsWith(';') && CONNECTION_STRING.test(before);
  const inShell = tight && /^(?:-.*|[A-Z\d_]+)$/.test(name);
  const isData = inUrl || inConnectionString || inShell;

  const isSetting = inConnectionString || (tight && /^P(?:wd|assword)$/.test(name));
  const setValue = isSetting && secret.kind === 'password' ? matchFrom(UP_TO_SEMICOLON, text, start)?.[0] : undefined;
  if (setValue && isSecret(setValue.replaceAll(' ', ''), PASSWORD) && !/[()?|+]/.test(setValue))
    return { start, end: start + setValue.length };

  let pattern = tight && (inConnectionString || !inShell) ? WORD_IN_LIST : WORD;
  if (inUrl) pattern = WORD_IN_URL;
  const word = matchFrom(pattern, text.slice(start, start + JUDGED), 0)?.[0];
  if (word === undefined || isPlaceholder(word)) return undefined;
  const value = word.replace(NEXT_FIELD, '').replace(PUNCTUATION, '');
  if (!isSecret(value, secret)) return undefined;

  const isPassword = secret.kind === 'password';
  const isFollowedBy = (ending: RegExp): boolean => matchFrom(ending, text, start + value.length) !== null;
  const accepted = (): boolean => {
    if (/^\d+$/.test(value)) return isPassword && value.length >= (setting === 'beside' ? 6 : 4);
    if (isData) return !/^[\w.]+[([]|^[({]|^process\.env/.test(word);
    if (setting === 'flag') return !value.startsWith('-') && (isUnusual(value) || isUnexpectedWord(value));
    if (setting === 'assignment') {
      if (!looksLikeCode(value)) return isPassword || /\d/.test(value);
      // A lone word is a variable or a type, unless it ends a line as a setting's value does.
      const endsSetting = (tight || separator.includes(':')) && word === value && isFollowedBy(LINE_END);
      const plain = /^[A-Z]/.test(name) ? value.toLowerCase() : value;
      return isPassword && endsSetting && (isUnexpectedWord(plain) || /^(?:secret|[A-Z][A-Za-z]+!)$/.test(value));
    }
    if (!isPassword) return value.length >= 16 && looksRandom(value) && !looksLikeCode(value);
    if (isUnusual(value)) return !looksLikeCode(value);
    return (
      /^(?: for .*)? (?:is|was)/.test(separator) && isFollowedBy(CLAUSE_END) && isUnexpectedWord(value.toLowerCase())
    );
  };
  if (!accepted()) return undefined;
  const whole = value.length < JUDGED - 8 ? value : (matchFrom(pattern, text, start)?.[0] ?? value);
  return { start, end: start + whole.length };
}
