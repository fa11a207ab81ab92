import { createHmac, hash } from 'node:crypto';
import serialize from 'canonicalize';
import { asBytes, isBytes } from './value.js';

// The package is CommonJS, but its types describe a default export.
const canonicalize = serialize as unknown as typeof serialize.default;

export function sha256(data: Uint8Array | string): string {
  return hash('sha256', data);
}

const utf16 = (text: string): string => Buffer.from(text, 'utf16le').toString('base64');

function escapeKey(key: string): string {
  if (!key.isWellFormed()) return `$utf16:${utf16(key)}`;
  return key.startsWith('$') ? `$${key}` : key;
}

/** RFC 8785 has no bytes and no lone surrogates, so they become `$`-tagged objects and users' `$` keys are doubled. */
function toJson(value: unknown): unknown {
  if (typeof value === 'string') return value.isWellFormed() ? value : { $utf16: utf16(value) };
  if (typeof value !== 'object' || value === null) return value;
  if (isBytes(value)) return { $bytes: asBytes(value).toString('base64') };
  if (Array.isArray(value)) return value.map(toJson);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [escapeKey(key), toJson(item)]));
}

/** One text for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return canonicalize(toJson(value)) ?? 'null';
}

/** Stands in for a guessable value (a principal, a target, a case) anywhere outside content. */
export type Blind = (kind: string, value: unknown) => string;

export function blinder(secret: Uint8Array): Blind {
  return (kind, value) =>
    createHmac('sha256', secret)
      .update(`${kind}\n${canonical(value)}`)
      .digest('hex')
      .slice(0, 32);
}
