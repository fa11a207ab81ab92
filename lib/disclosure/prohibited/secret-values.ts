import { MARKER_START } from './finding.js';

const PLACEHOLDER =
  /^(?:[*•x.#_?-]+|\$\{.*|\$\(.*|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$\d|\{.*\}|#\{.*|<.*>|\[.*\]|%\w+%|%(?:\(\w+\))?[sv]|(?:your|my|the)?[ _-]?(?:pass(?:word|wd)?|pwd)|your[ _-].*|.*[_-]here|redacted|hidden|masked|null|none|nil|undefined|true|false|string|n\/a)$/i;

/** A stand-in for a secret, such as `****`, `${DB_PASSWORD}` or `<your key>`. */
export function isPlaceholder(value: string): boolean {
  return value.startsWith(MARKER_START) || (value.length <= 256 && PLACEHOLDER.test(value));
}
