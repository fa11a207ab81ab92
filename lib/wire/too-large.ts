import { RelayError } from '../errors.js';
import { WIRE_LIMITS } from './limits.js';

const [QUOTE, BACKSLASH, COMMA, SPACE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\, []{}');

/** The JSON of an object is `[value, [part, …]]`, and the two lists around the content do not count. */
const WRAPPING = { values: 2, depth: 1 };

export function refuseLarger(size: number, limit: number, measure: '' | 'at least ' = ''): void {
  if (size <= limit) return;
  throw new RelayError(
    'content.too-large',
    `The content is ${measure}${size} bytes, and the limit is ${limit} bytes. Send less, or pass large data as an artifact.`,
  );
}

export function tooMany(what: 'values' | 'parts'): RelayError {
  const words = what === 'values' ? 'values' : 'byte arrays, long texts and negative zeros';
  return new RelayError(
    'content.too-large',
    `The content holds more than ${WIRE_LIMITS[what]} ${words}. Send bulk data as one byte array or as an artifact.`,
  );
}

/** Refuses JSON that is past the limits before it is parsed, which could take fifty times its size in memory. */
export function countValues(json: Buffer): number {
  let values = 1 - WRAPPING.values;
  let depth = -WRAPPING.depth;
  let isFirstItem = false;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte <= (SPACE as number)) continue;
    const closes = byte === CLOSE_LIST || byte === CLOSE_OBJECT;
    if (byte === COMMA || (isFirstItem && !closes)) {
      if (++values > WIRE_LIMITS.values) throw tooMany('values');
      if (depth > WIRE_LIMITS.depth) {
        throw new RelayError(
          'content.too-large',
          `The content is nested more than ${WIRE_LIMITS.depth} deep. Flatten it.`,
        );
      }
    }
    isFirstItem = byte === OPEN_LIST || byte === OPEN_OBJECT;
    if (isFirstItem) depth++;
    else if (closes) depth--;
    else if (byte === QUOTE) for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
  }
  return values;
}
