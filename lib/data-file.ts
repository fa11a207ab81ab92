import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { ValueNode } from '@humanwhocodes/momoa';
import { type ErrorCode, hasCode, RelayError } from './errors.js';

/** Problems are told by their place and kind, because a parser's own message quotes the content. */
type Refuse = (problem: string, line?: number, column?: number) => never;

const REPEATED_KEY = 'repeats a key. Keep one of the two';
const MISREAD_NUMBER = 'has a number that would lose a digit or its sign. Put it in quotes if it is an id';
const YAML_PROBLEMS: Readonly<Record<string, string>> = {
  DUPLICATE_KEY: REPEATED_KEY,
  TAB_AS_INDENT: 'is indented with a tab, which YAML forbids. Indent with spaces',
  MULTIPLE_DOCS: 'starts a second document. Keep one in a file',
  BLOCK_AS_IMPLICIT_KEY: 'is not valid YAML. Check the indentation, and put a value that holds ": " in quotes',
  TAG_RESOLVE_FAILED: 'has a value that starts with "!", which YAML reads as a tag. Put it in quotes',
};

/** Such as `00123`, `+15550100` or twenty digits. */
function isMisread(source: string, value: unknown): boolean {
  return typeof value === 'number' && /^(\+|-(?!0$))?\d+$/.test(source) && String(value) !== source;
}

/** Comments and trailing commas are allowed, as editors allow them in config files. */
async function parseJson(text: string, refuse: Refuse): Promise<unknown> {
  const { parse } = await import('@humanwhocodes/momoa');
  const toValue = (node: ValueNode): unknown => {
    const { start, end } = node.loc;
    if (node.type === 'Array') return node.elements.map(({ value }) => toValue(value));
    if (node.type === 'Object') {
      const members = new Map<string, unknown>();
      for (const { name, value, loc } of node.members) {
        const key = name.type === 'String' ? name.value : name.name;
        if (members.has(key)) refuse(REPEATED_KEY, loc.start.line, loc.start.column);
        members.set(key, toValue(value));
      }
      return Object.fromEntries(members);
    }
    const value = 'value' in node ? node.value : null;
    return isMisread(text.slice(start.offset, end.offset), value)
      ? refuse(MISREAD_NUMBER, start.line, start.column)
      : value;
  };
  return toValue(parse(text, { mode: 'jsonc', allowTrailingCommas: true }).body);
}

async function parseYaml(text: string, refuse: Refuse): Promise<unknown> {
  const { LineCounter, parseDocument, visit } = await import('yaml');
  const lineCounter = new LineCounter();
  const refuseAt = (problem: string, offset = 0): never => {
    const { line, col } = lineCounter.linePos(offset);
    return refuse(problem, line, col);
  };
  const document = parseDocument(text, { merge: true, lineCounter, logLevel: 'error' });
  for (const { code, pos } of [...document.errors, ...document.warnings]) {
    const kind = code.toLowerCase().replaceAll('_', ' ');
    refuseAt(YAML_PROBLEMS[code] ?? `is not valid YAML (${kind}). Check the indentation and quotes`, pos[0]);
  }
  visit(document, {
    Scalar: (_key, { source = '', value, range }): void => {
      if (isMisread(source, value)) refuseAt(MISREAD_NUMBER, range?.[0]);
    },
    Alias: (_key, alias): void => {
      if (!alias.resolve(document))
        refuseAt('has an alias with no anchor. Put text that starts with "*" in quotes', alias.range?.[0]);
    },
  });
  return document.toJS();
}

/** The decoder drops a byte-order mark. `source` names where the bytes came from. */
function toText(bytes: Buffer, source: string, code: ErrorCode): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  throw new RelayError(code, `${source} is not UTF-8 text: it may be UTF-16 or a Windows code page. Save it as UTF-8.`);
}

function readBytes(path: string, code: ErrorCode): Promise<Buffer> {
  return readFile(path).catch((cause: NodeJS.ErrnoException) => {
    throw new RelayError(code, `${path} cannot be read (${cause.code}). Check the path.`, { cause });
  });
}

export async function readTextFile(path: string, code: ErrorCode): Promise<string> {
  return toText(await readBytes(path, code), path, code);
}

export async function readDataFile(path: string, code: ErrorCode): Promise<unknown> {
  return parseData(await readBytes(path, code), path, code);
}

/** Parses what comes from a `.json` or `.jsonc` file as JSON, and anything else as YAML, of which JSON is a part. */
export async function parseData(bytes: Buffer, source: string, code: ErrorCode): Promise<unknown> {
  const text = toText(bytes, source, code);
  const refuse: Refuse = (problem, line, column) => {
    throw new RelayError(code, `${source}${line ? `, line ${line}, column ${column},` : ''} ${problem}.`);
  };
  if (text.trim() === '') refuse('is empty. Check that it was saved');
  const isJson = /^\.jsonc?$/i.test(extname(source));
  try {
    return await (isJson ? parseJson : parseYaml)(text, refuse);
  } catch (error) {
    if (hasCode(error, code)) throw error;
    const { line, column } = error as { line?: number; column?: number };
    if (line) refuse('is not valid JSON. Check the quotes, commas and brackets', line, column);
    return refuse('nests or repeats too much to be read. Flatten it');
  }
}
