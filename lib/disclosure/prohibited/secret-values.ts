import { MARKER_START } from './finding.js';
import { type SecretName, wordsOf } from './secret-names.js';

const PLACEHOLDER = new RegExp(
  `^(?:${[
    /[*•x.…#_?-]+|[\w-]{0,8}[_ -][*•x#]{3,}|.*(?:\*{4}|x{6}|\.{3}$|…$).*/,
    /(?:\$[{(]|\{\{|#\{).*|.*(?:[$#]\{[\w.]+\}|\{\{ ?[\w.]+ ?\}\}).*|\$[a-z_:]*(?:pass|pw|secret|token|key)[a-z_]*|\$\d/,
    /%\w+%|(?:%(?:\(\w+\))?[sv]\W?)+|\{[\w.]*\}|<.*>|<[a-z_-]+|\[[a-z :_-]*\]/,
    /(?:the|new|old)?[ _-]?(?:pass(?:word|wd)?|pwd?|mot de passe|passwort|kennwort|contraseña|senha)[:*]?|(?:your|insert|replace)[ _-].*|your(?:password|token|apikey)|.*[ _-]here/,
    /redacted|hidden|masked|null|none|nil|undefined|true|false|yes|no|string|n\/a|required|optional|unchanged|confirm|current|new|old/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
  'i',
);
const VARIABLE = /^\$[A-Z_][A-Z\d_]*$/;

/** A stand-in for a secret, such as `****`, `${DB_PASSWORD}` or `<your key>`. */
export function isPlaceholder(value: string): boolean {
  return value.includes(MARKER_START) || (value.length <= 128 && (PLACEHOLDER.test(value) || VARIABLE.test(value)));
}

/** Says where a secret is kept: a path, a URL, an ARN or the name of an environment variable. */
const LOCATION =
  /^(?:(?:~|\.{0,2})\/[a-z.][a-z\d._-]*(?:\/|$)|[a-z][a-z\d-]*(?:\/[a-z][a-z\d_-]*){2,8}$|[a-z][a-z\d+]{1,12}:\/\/|arn:|[A-Z]:\\|[A-Z]{2,20}\d?(?:_[A-Z]{1,20}\d?){1,8}$)/;
/** A form's label or a validation message, which is what most spaced text under `password` is. */
const MESSAGE =
  /^[A-Z][a-z]*[,.]? (?:\S+ ){1,40}[a-z]|\b(?:pass(?:word|phrase)s?|must|required|enter|invalid|should|cannot|is too|too short|mot de passe)\b/;
/** Words that name a secret are a constant's value, as in `PASSWORD = 'reset_password'`. */
const SECRET_WORD = /\b(?:pass|password|passwd|passphrase|pwd|secret|token|key|credentials?|auth)\b/;

/** A case or an order number, such as `PA-2027-118273`. */
const REFERENCE = /^[A-Z]{1,8}(?:[_/.-][A-Z]{1,8})?[\d_/.-]+[A-Z]?$/;

/** Made by a generator, not by a person: it is not a few words joined together. */
export function looksRandom(value: string): boolean {
  const head = value.slice(0, 64);
  if (!/^[\w+/=.~:%|$!@#*^&-]+$/.test(head) || /^0x[\da-f]{40}$|^(?:tok|pm|src)_|^\d{4}-\d\d-\d\d/i.test(value))
    return false;
  if (REFERENCE.test(head)) return false;
  if (!/\d/.test(head)) return head.length >= 16 && shareOf(head, /[A-Z]?[a-z]{2,}|\b[A-Z_]{2,}\b|[\W_]/g) < 0.8;
  return (
    /[A-Za-z]/.test(head) && shareOf(head, /[A-Z]?[a-z]{3,}|(?<![A-Za-z\d])[A-Z]{3,}(?![A-Za-z\d])|[_.:/-]/g) < 0.8
  );
}

function shareOf(text: string, words: RegExp): number {
  return 1 - text.replace(words, '').length / text.length;
}

/** Judges a value that is certainly data: a property's own value, or quoted text. */
export function isSecret(value: string, { kind, strength }: SecretName): boolean {
  const head = value.slice(0, 256);
  if (head.trim() === '' || isPlaceholder(head) || LOCATION.test(head)) return false;
  if (kind === 'password') {
    if (strength === 'possible') return /^\d{4,8}$/.test(head);
    if (strength === 'likely') return head.length >= 6 && /^(?=.*[A-Za-z])(?=.*[\d!@#$%^&*])\S+$/.test(head);
    return (
      head.length >= 3 &&
      !(head.includes(' ') && MESSAGE.test(head.replace('Password', 'password'))) &&
      !isConstant(head)
    );
  }
  if (strength === 'possible') return head.length >= 12 && looksRandom(head);
  return head.length >= 8 && !/\s/.test(head) && (/\d/.test(head) || !isConstant(head));
}

function isConstant(value: string): boolean {
  if (!/^[A-Za-z_.:#-]+$/.test(value)) return false;
  const words = wordsOf(value);
  return (
    /\b(?:password|token|key)$| secret$|^password\b/.test(words) &&
    !/\b(?:my|super|top|secret|test|fake)\b.* /.test(words)
  );
}

/** Holds a digit or a symbol beside its letters, as no word of a sentence does. */
export function isUnusual(value: string): boolean {
  const head = value.slice(0, 256);
  return /^(?=.*\p{L})(?=.*(?:\d|[!@#$%^&*+=?].))\S{6}/u.test(head) && !/^\d+-?[a-z]+$|^[A-Z]+-\d+$|\]\(/.test(head);
}

const TYPE_OR_STATE = new Set(
  `string str text bytes number int integer bool boolean any unknown object never void char varchar self this value val
  data input hash plain empty blank wrong correct same different weak strong secure safe valid invalid incorrect short long
  simple easy hard fine good okay right gone lost stolen forgotten unset reset unique current below above here there
  option options flag flags argument parameter prompt field file stdin instead with when that from will must should then also only
  just still always please again example default present absent complex case none read write sent known written kept given
  shown chosen taken optional mandatory necessary temporary public private secret random clear visible ready broken overdue`.split(
    /\s+/,
  ),
);
const INFLECTED = /(?:ed|ing|ly|able|ible|ive|ent|tion|ous|ful|less)$/;

/** A lone word that is more likely somebody's password than a type, a variable or a description. */
export function isUnexpectedWord(word: string): boolean {
  return /^[a-z]{4,32}$/.test(word) && !TYPE_OR_STATE.has(word) && !INFLECTED.test(word) && !/pass|pwd/.test(word);
}

const EXPRESSION =
  /^[!*&@$:(<-]{0,3}[A-Za-z_$][\w$]*(?:[([<]|(?:\??\.|->|::|!\.)[A-Za-z_$#])|^[!*&@$:]{0,2}[A-Za-z_$]+(?:[!?]?$|[,;)}?]|\|\||&&)|^![01]\b|^[([{/<>=|?`\\+]|^\W+$/;
const NUMBERED_NAME =
  /^(?:[a-z_]{1,2}|arg|args|param|var|val|value|str|tmp|ref|_ref|u?int|utf|sha|base|md|bytes|_.*)\d{1,3}$|^Uint\d+Array/i;

/** Unquoted text that a programmer would read as a name or an expression. */
export function looksLikeCode(value: string): boolean {
  const head = value.slice(0, 256);
  if (/^\w+(?:\.\w+)+$/.test(head) && SECRET_WORD.test(wordsOf(head))) return true;
  if (head.length >= 20 && !/[(<[]/.test(head) && looksRandom(head)) return false;
  if (EXPRESSION.test(head) || NUMBERED_NAME.test(head)) return true;
  return /^[a-z][\w$]*$/.test(head) && /[a-z\d][A-Z_]/.test(head) && SECRET_WORD.test(wordsOf(head).replace(/\d/g, ''));
}
