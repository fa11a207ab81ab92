import { RelayError } from '../errors.js';
import { WIRE_LIMITS } from './limits.js';
import { refuseLarger, tooMany } from './too-large.js';
import { asBytes, formatPath, isBytes, isPlainObject, type Path } from './value.js';

/** What JSON cannot hold, or holds slowly, travels beside it under its path. */
export type PartKind = 'text' | 'Buffer' | 'Uint8Array' | 'ArrayBuffer' | 'negative-zero';

export interface Part {
  path: Path;
  kind: PartKind;
  data: string | Buffer;
}

const LONG_TEXT = 16 * 1024;

function describe(value: unknown): string {
  if (typeof value === 'number' || value === undefined) return String(value);
  return `a ${typeof value === 'object' ? (value?.constructor?.name ?? 'object') : typeof value}`;
}

function kindOfBytes(value: object): PartKind {
  if (Buffer.isBuffer(value)) return 'Buffer';
  return ArrayBuffer.isView(value) ? 'Uint8Array' : 'ArrayBuffer';
}

export interface Flattened {
  json: unknown;
  parts: Part[];
  /** No more than the encoded size, and known without encoding. */
  leastBytes: number;
  values: number;
}

/** Splits a value into plain JSON and parts, and refuses whatever would not arrive equal. */
export function flatten(root: unknown, limit: number = WIRE_LIMITS.envelopeBytes): Flattened {
  const parts: Part[] = [];
  const path: (string | number)[] = [];
  let values = 0;
  let leastBytes = 0;

  const count = (more: number): void => {
    values += more;
    if (values > WIRE_LIMITS.values) throw tooMany('values');
  };
  const lift = (kind: PartKind, data: string | Buffer): null => {
    if (parts.push({ path: [...path], kind, data }) > WIRE_LIMITS.parts) throw tooMany('parts');
    // A reader counts `[path, kind]` too.
    count(3 + path.length);
    leastBytes += path.reduce<number>((sum, key) => sum + String(key).length, data.length);
    return null;
  };
  const child = (key: string | number, value: unknown): unknown => {
    if (path.push(key) > WIRE_LIMITS.depth) {
      throw new RelayError(
        'content.unsupported',
        `${formatPath(path.slice(0, 6))}… is circular or nested more than ${WIRE_LIMITS.depth} deep. Flatten it.`,
      );
    }
    if (typeof key === 'string') leastBytes += key.length;
    const json = visit(value);
    path.pop();
    return json;
  };
  const visit = (value: unknown): unknown => {
    count(1);
    if (typeof value === 'string') {
      if (value.length >= LONG_TEXT && value.isWellFormed()) return lift('text', value);
      leastBytes += value.length;
      return value;
    }
    if (Object.is(value, -0)) return lift('negative-zero', '');
    if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value;
    if (Array.isArray(value)) return Array.from(value, (item, index) => child(index, item));
    if (isBytes(value)) return lift(kindOfBytes(value), asBytes(value));
    if (isPlainObject(value)) {
      // An object without a prototype takes several times the memory, and only this key needs one.
      const copy: Record<string, unknown> = Object.hasOwn(value, '__proto__') ? Object.create(null) : {};
      for (const key of Object.keys(value)) if (value[key] !== undefined) copy[key] = child(key, value[key]);
      return copy;
    }
    throw new RelayError(
      'content.unsupported',
      `${formatPath(path) || 'The value'} is ${describe(value)}, which would not arrive unchanged. Convert it to JSON data or bytes.`,
    );
  };

  const json = visit(root);
  // One string referred to many times is small in memory, and may be too large even to filter or to write out.
  if (leastBytes > WIRE_LIMITS.envelopeBytes) refuseLarger(leastBytes, limit, 'at least ');
  return { json, parts, leastBytes, values };
}

/** Undefined for what `flatten` refuses. */
export function flattened(root: unknown): Flattened | undefined {
  try {
    return flatten(root);
  } catch {
    return undefined;
  }
}

function revive(kind: PartKind, data: Buffer): unknown {
  switch (kind) {
    case 'text':
      return data.toString();
    case 'Buffer':
      return Buffer.from(new Uint8Array(data).buffer);
    case 'Uint8Array':
      return new Uint8Array(data);
    case 'ArrayBuffer':
      return new Uint8Array(data).buffer;
    case 'negative-zero':
      return -0;
  }
}

/** Puts a part back where `flatten` left a null. Returns the value, or undefined if there is no such place. */
export function restore(holder: unknown[], path: Path, kind: PartKind, data: Buffer): unknown {
  let parent: unknown = holder;
  let key: string | number = 0;
  for (const next of [...path, undefined]) {
    if (!(Array.isArray(parent) || isPlainObject(parent)) || !Object.hasOwn(parent, key)) return undefined;
    const current: unknown = Reflect.get(parent, key);
    if (next === undefined) {
      if (current !== null) return undefined;
      const value = revive(kind, data);
      Object.defineProperty(parent, key, { value });
      return value;
    }
    [parent, key] = [current, next];
  }
  return undefined;
}
