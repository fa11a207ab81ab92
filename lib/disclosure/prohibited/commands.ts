import { endOf, matchFrom } from './finding.js';
import type { KeywordReader } from './keywords.js';
import { isPlaceholder } from './secret-values.js';

const LINE = '(?:[^\\n|;&]|\\\\\\n){0,300}?';
const WORD = `(?:'([^'\\n]{1,128})'|"([^"\\n]{1,128})"|([^\\s'"\`\\\\-][^\\s'"\`\\\\]{0,127}))`;

/** Programs and statements that take a password without calling it one. Each pattern ends where the password starts. */
const COMMANDS: Readonly<Record<string, string>> = {
  'curl ': `(?:${LINE} )?(?:-u ?|--user[ =])["']?[^\\s:"']{1,128}:`,
  mysql: `(?:dump|admin)?${LINE} -p`,
  'sshpass ': '-p ?',
  'redis-cli': `${LINE} -a `,
  'docker login': `${LINE} -p `,
  'az login': `${LINE} -p `,
  mongo: `(?:sh|dump|restore|export|import)?(?= )${LINE} -p `,
  sqlcmd: `${LINE} -P ?`,
  ldapsearch: `${LINE} -w `,
  'zip ': `(?:${LINE} )?-P `,
  'echo ': `(?=[^\\n|]{1,200}\\| ?(?:sudo )?chpasswd)["']?[\\w.-]{1,32}:`,
  'login(': `['"][^'"\\n]{1,128}['"], ?(?=['"])`,
  'ConvertTo-SecureString ': `(?:-String )?(?=['"])`,
  'auth=': `(?:HTTPBasicAuth)?\\(['"][^'"\\n]{1,128}['"], ?(?=['"])`,
  'IDENTIFIED ': `(?:WITH \\w{1,40} )?BY (?=['"])`,
  'identified by ': `(?=['"])`,
};

const ARGUMENTS = new Map(Object.entries(COMMANDS).map(([name, flags]) => [name, new RegExp(flags + WORD, 'y')]));

export const commandPasswords: KeywordReader = {
  keywords: Object.keys(COMMANDS),
  read(text, program, found) {
    const pattern = ARGUMENTS.get(program[0]);
    const match = pattern && matchFrom(pattern, text, endOf(program));
    const password = match?.[1] ?? match?.[2] ?? match?.[3];
    if (match && password !== undefined && !isPlaceholder(password)) {
      const end = endOf(match) - (match[3] === undefined ? 1 : 0);
      found.push({ start: end - password.length, end, kind: 'password' });
    }
    return endOf(program);
  },
};
