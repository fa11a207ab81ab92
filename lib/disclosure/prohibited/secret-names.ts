import { anyOf } from './keywords.js';

/**
 * What a name says of its value. Under a `certain` name, such as `password`, any real value is a secret. Under a
 * `likely` one, such as `apiKey`, it must not read as a word; under a `possible` one, such as `token`, it must look random.
 */
export interface SecretName {
  kind: string;
  strength: 'certain' | 'likely' | 'possible';
}

/**
 * Every secret's name holds one of these. Words that begin as English ones often do are sought by their ends (Kennwort,
 * contraseña, senha, `code=`), and `pw` with the character that follows it.
 */
export const HINTS: readonly string[] = [
  ...['pass', 'pwd', 'secret', 'token', 'key', 'auth', 'cookie', 'credential', 'bearer', 'pin', 'sig'],
  ...['nnwort', 'eña', 'nha', 'pw:', 'pw=', 'pw ', 'pw"', "pw'", 'de='],
];

const HINT = new RegExp(`${anyOf(HINTS)}|pw(?:$|\\.)`, 'i');

export function hasHint(name: string): boolean {
  return HINT.test(name);
}

const SUFFIX =
  /(?: (?:\d+|value|confirm|confirmation|again|plain|plaintext|raw|b64|base64|hex|pem|string|prod|production|dev|staging|test|live|old|new|current|previous|s|n))+$/;
/** Names that ask about a secret, or configure one, rather than hold it. */
const NOT_A_HOLDER =
  /^(?:is|has|use|show|hide|needs?|requires?|allow|enable|forgot|invalid|missing|wrong|min|max|num|no) /;
/** Tokens that page through results, make a request idempotent or stand in for a card. They grant nothing. */
const HARMLESS_TOKEN =
  /\b(?:next|prev|previous|page|paging|pagination|continuation|continue|cursor|marker|start|starting|resume|sync|delta|sequence|forward|backward|change|client|request|idempotency|idempotence|lock|cancel|cancellation|payment|method|card|source|public|design|color|input|output|from|to|base|quote|eos|bos|pad|unk) ?token$|\b(?:prior|pre|payment|card|return|work|travel) ?auth(?:orization)?$/;

export const PASSWORD: SecretName = { kind: 'password', strength: 'certain' };

const NAMES: readonly (readonly [RegExp, SecretName])[] = [
  [/(?:password|passwort|kennwort|mot de passe|contrase a|\bsenha|passwd|pass ?phrase|pass ?code)s?$/, PASSWORD],
  [/\b(?:db|database|smtp|mail|ftp|redis|mysql|pg|admin|root|user|auth|proxy|store|key|ssh) ?(?:pass|pwd?)$/, PASSWORD],
  [/(?<!boarding )\b(?:pass|pwd?)$/, { kind: 'password', strength: 'likely' }],
  [/\bpin(?: code| number)?$/, { kind: 'password', strength: 'possible' }],
  [/\bpriv(?:ate)? ?key$|\bclient key data$/, { kind: 'private-key', strength: 'possible' }],
  [/(?:api|secret|secret access) ?keys?$|\bsecret key base$/, { kind: 'api-key', strength: 'likely' }],
  [
    /\b(?:client|app|api|consumer|jwt|webhook|signing|session|shared|auth) ?secret$/,
    { kind: 'api-key', strength: 'likely' },
  ],
  [
    /secret$|\b(?:access|account|app|application|auth|encryption|signing|master|subscription|license|service|role|admin|openai|anthropic|stripe) ?key$/,
    { kind: 'api-key', strength: 'possible' },
  ],
  [
    /\b(?:access|refresh|auth|api|bearer|session|security|oauth|bot|private) ?token$/,
    { kind: 'token', strength: 'likely' },
  ],
  [/token$|\b(?:auth|authorization|bearer|credentials?)$/, { kind: 'token', strength: 'possible' }],
];

/** Elsewhere a key is an index, but in the environment it is usually a credential. */
const ENVIRONMENT_KEY =
  /^[A-Z\d_]+(?<!CACHE|IDEMPOTENCY|PUBLIC|PUB|PUBLISHABLE|SITE|PARTITION|SORT|PRIMARY|OBJECT|S3|KMS|GPG|STORAGE)_KEY$/;
const ANY_KEY: SecretName = { kind: 'api-key', strength: 'possible' };

/** `dbPassword`, `DB_PASSWORD` and `--db-password` all give `db password`. */
export function wordsOf(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z]{3})(?=\d+$)|[^A-Za-z0-9]+/g, ' ')
    .trim()
    .toLowerCase();
}

/** The same few names recur in every row of a result. */
const classified = new Map<string, SecretName | undefined>();

export function secretName(name: string): SecretName | undefined {
  if (name.length > 128 || !hasHint(name)) return undefined;
  if (!classified.has(name)) {
    if (classified.size === 1000) classified.clear();
    // A copy, since a slice would keep the whole text that it came from in memory.
    classified.set(structuredClone(name), classify(name));
  }
  return classified.get(name);
}

function classify(name: string): SecretName | undefined {
  const words = wordsOf(name.replace(/\[redacted:[^\]]*\]/g, ' ')).replace(SUFFIX, '');
  if (NOT_A_HOLDER.test(words) || HARMLESS_TOKEN.test(words)) return undefined;
  return NAMES.find(([pattern]) => pattern.test(words))?.[1] ?? (ENVIRONMENT_KEY.test(name) ? ANY_KEY : undefined);
}
