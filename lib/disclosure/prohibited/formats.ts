import { endOf, endsInEscape, type Finding, matchFrom } from './finding.js';
import { anyOf, type KeywordReader } from './keywords.js';
import { isPlaceholder } from './secret-values.js';

// `x{20,}` keeps a backtracking entry for each character and overflows on long text, whereas `x{20}x*` keeps none.
const atLeast = (count: number, characters: string): string => `${characters}{${count}}${characters}*`;
const ALNUM = '[A-Za-z0-9]';
const URL_SAFE = '[\\w-]';

/** Credentials that say what they are: who issues one, its kind, its prefixes, and what follows them. */
const FORMATS: readonly (readonly [issuer: string, kind: string, prefixes: string, rest: string])[] = [
  ['AWS', 'api-key', 'AKIA|ASIA|ABIA|ACCA', '[A-Z0-9]{16}\\b'],
  ['Amazon Bedrock', 'api-key', 'ABSK|bedrock-api-key-', atLeast(60, '[A-Za-z0-9+/=]')],
  ['AWS STS', 'token', 'IQoJb3JpZ2lu|FwoGZXIvYXdz', atLeast(60, '[A-Za-z0-9+/=%]')],
  [
    'OpenAI, Anthropic',
    'api-key',
    'sk-',
    `(?:(?:proj|ant|svcacct|admin|or)-${atLeast(20, URL_SAFE)}|${atLeast(20, ALNUM)})`,
  ],
  ['Stripe', 'api-key', 'sk_live_|sk_test_|rk_live_|rk_test_|whsec_', atLeast(16, ALNUM)],
  ['Google', 'api-key', 'AIza|GOCSPX-', atLeast(28, URL_SAFE)],
  ['Google OAuth', 'token', 'ya29.', atLeast(20, '[\\w.-]')],
  ['GitHub', 'token', 'ghp_|gho_|ghu_|ghs_|ghr_', atLeast(30, ALNUM)],
  ['GitHub', 'token', 'github_pat_', atLeast(36, '\\w')],
  ['GitLab', 'token', 'glpat-|gldt-|glrt-|glptt-', atLeast(20, URL_SAFE)],
  ['Slack', 'token', 'xoxa-|xoxb-|xoxe-|xoxp-|xoxr-|xoxs-|xapp-', `\\d${atLeast(15, URL_SAFE)}`],
  ['Slack webhook', 'token', 'hooks.slack.com/', `(?:services|workflows|triggers)/${atLeast(30, '[\\w/]')}`],
  ['Discord webhook', 'token', 'discord.com/api/webhooks/', `\\d{17,20}/${atLeast(60, URL_SAFE)}`],
  ['npm, Hugging Face, Replicate', 'token', 'npm_|hf_|r8_', atLeast(30, ALNUM)],
  ['PyPI', 'token', 'pypi-AgE', atLeast(50, URL_SAFE)],
  ['SendGrid', 'api-key', 'SG.', `${URL_SAFE}{16,32}\\.${atLeast(32, URL_SAFE)}`],
  ['Groq, xAI, Perplexity, Linear', 'api-key', 'gsk_|xai-|pplx-|lin_api_', atLeast(36, ALNUM)],
  ['Shopify, DigitalOcean, Databricks', 'token', 'shpat_|shpca_|shpss_|dop_v1_|doo_v1_|dapi', atLeast(32, '[a-f0-9]')],
  ['Mailgun', 'api-key', 'key-', '(?<![\\w/:-]key-)[a-f0-9]{32}\\b'],
  ['Square', 'token', 'sq0atp-|sq0csp-', atLeast(22, URL_SAFE)],
  ['Docker, Vault, Grafana, Notion', 'token', 'dckr_pat_|hvs.|hvb.|glsa_|ntn_', atLeast(24, URL_SAFE)],
  ['Atlassian', 'token', 'ATATT3', atLeast(60, '[\\w=-]')],
  [
    'PEM in base64',
    'private-key',
    'LS0tLS1CRUdJTi',
    `(?:BQUklWQVRFIEtF|BSU0EgUFJJVkFU|BFQyBQUklWQVRF|BPUEVOU1NIIFBS)${atLeast(40, '[A-Za-z0-9+/=]')}`,
  ],
  ['age', 'private-key', 'AGE-SECRET-KEY-1', '[A-Z0-9]{58}'],
  ['JWT', 'token', 'eyJ', `${URL_SAFE}{8,8192}\\.${URL_SAFE}*\\.${URL_SAFE}*(?:\\.${URL_SAFE}+\\.${URL_SAFE}+)?`],
];

const WHOLE = new RegExp(
  FORMATS.map(([, , prefixes, rest]) => `(${anyOf(prefixes.split('|'))}${rest})`).join('|'),
  'y',
);

/** An AWS secret key has no prefix, but it often follows its id, as in the console's CSV file. */
const AWS_SECRET_NEXT = /[\s"',:;|]{1,16}[A-Za-z0-9+/]{40}(?![\w+/=])/y;

export const issuedCredentials: KeywordReader = {
  keywords: FORMATS.flatMap(([, , prefixes]) => prefixes.split('|')),
  read(text, prefix, found) {
    const start = prefix.index;
    const before = text.slice(Math.max(0, start - 12), start);
    // Within a run such as `eyJ-eyJ-…`, only the first can start a JWT. Trying each would read the run many times.
    const inWord = (prefix[0] === 'eyJ' ? /[\w-]$/ : /[A-Za-z\d]$/).test(before) && !endsInEscape(before);
    const match = inWord ? null : matchFrom(WHOLE, text, start);
    const kind = match && FORMATS[match.indexOf(match[0], 1) - 1]?.[1];
    if (match && kind) {
      found.push({ start, end: endOf(match), kind });
      const secret = /^A[KS]IA/.test(prefix[0]) && matchFrom(AWS_SECRET_NEXT, text, endOf(match));
      if (secret) found.push({ start: endOf(secret) - 40, end: endOf(secret), kind });
    }
    return endOf(match ?? prefix);
  },
};

const KEY_HEADER = /-{4,5} ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}/g;
const KEY_FOOTER = /-{4,5} ?END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
/** What stands between two lines of a key once it is indented, quoted, commented out or joined in source code. */
const LINE_BREAK = /(?:[\s"'`,>#*]|\\{1,8}[rn"]|\+(?=\s|["'])|\\(?=\s)|<br ?\/?>){0,200}/y;
const KEY_LINE = /(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,100}|[A-Za-z0-9+/=]+(?:\.{3}|…)?|\.{3}|…/y;

/** PEM, OpenSSH, PGP and PuTTY private keys. One that is cut short ends where its base64 does. */
export const privateKeys: KeywordReader = {
  keywords: ['PRIVATE KEY', 'Private-Lines'],
  read(text, _keyword, found) {
    findPrivateKeys(text, found);
    return text.length;
  },
};

function findPrivateKeys(text: string, found: Finding[]): void {
  for (let header = matchFrom(KEY_HEADER, text, 0); header; ) {
    const end = footerEnd(text, endOf(header)) ?? keyEnd(text, endOf(header));
    if (end > endOf(header)) found.push({ start: header.index, end, kind: 'private-key' });
    header = matchFrom(KEY_HEADER, text, end);
  }
  for (let footer = matchFrom(KEY_FOOTER, text, 0); footer; footer = matchFrom(KEY_FOOTER, text, endOf(footer))) {
    const start = headlessStart(text, footer.index);
    if (footer.index - start >= 40) found.push({ start, end: endOf(footer), kind: 'private-key' });
  }
}

const FOOTER_HERE = new RegExp(KEY_FOOTER.source, 'y');

/** With a footer and a line of base64 before it, whatever else lies between is part of the key too. */
function footerEnd(text: string, position: number): number | undefined {
  const next = text.indexOf('PRIVATE KEY', position);
  if (next < 0 || next - position > 16_384) return undefined;
  const between = text.slice(position, next + 32);
  const footer = matchFrom(KEY_FOOTER, between, 0);
  return footer && /[A-Za-z0-9+/]{60}/.test(between) ? position + endOf(footer) : undefined;
}

/** Returns `position` if no key follows, as when source code only mentions the header. */
function keyEnd(text: string, position: number): number {
  let end = position;
  let hasBody = false;
  for (let at = position, shortLines = 0; shortLines < 4; ) {
    at += matchFrom(LINE_BREAK, text, at)?.[0].length ?? 0;
    const footer = matchFrom(FOOTER_HERE, text, at);
    if (footer) return hasBody || /[A-Za-z\d]{4}/.test(text.slice(position, at)) ? endOf(footer) : position;
    const line = matchFrom(KEY_LINE, text, at)?.[0];
    if (line === undefined) break;
    at += line.length;
    if (line.includes(': ')) continue;
    const isLast = hasBody && shortLines === 0 && /.[A-Z\d+/=]/.test(line);
    if (line.length >= 16 || isLast || /^(?:MI[IGH]|MHc|MC4|b3Bl)/.test(line)) {
      end = at;
      hasBody = true;
    }
    shortLines = line.length >= 16 ? 0 : shortLines + 1;
  }
  return end;
}

/** The tail of a log can hold the end of a key without its beginning. */
function headlessStart(text: string, footer: number): number {
  let start = footer;
  for (let lineEnd = footer - 1, lines = 0; lineEnd > 0 && text[lineEnd] === '\n'; lines++) {
    const lineStart = text.lastIndexOf('\n', lineEnd - 1) + 1;
    const line = text.slice(lineStart, lineEnd).trim();
    if (!/^[A-Za-z0-9+/=]+$/.test(line) || (lines > 0 && line.length < 16)) break;
    start = lineStart;
    lineEnd = lineStart - 1;
  }
  return start;
}

/** The password may hold an `@` of its own, so it runs to the last one before the host. */
const USER_INFO = /:\/\/[^\s:/?#"'<>[\]]{0,128}:(?!\d{1,5}[/?#,])([^\s/"<>]{1,256})@(?=[\w[$<{/-])/y;

export const urlPasswords: KeywordReader = {
  keywords: ['://'],
  read(text, scheme, found) {
    const match = matchFrom(USER_INFO, text, scheme.index);
    const password = match?.[1];
    if (match && password && !isPlaceholder(password)) {
      const end = endOf(match) - 1;
      found.push({ start: end - password.length, end, kind: 'password' });
    }
    return endOf(scheme);
  },
};
