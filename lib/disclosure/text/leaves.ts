import { isPlainObject } from '../../wire/value.js';
import { mayBeJson } from '../prohibited/json-text.js';

export interface LeafVisitor {
  /** `key` names the property that holds the leaf, or holds the array that it is in. */
  leaf(value: unknown, key: string | undefined): void;
  key?(key: string): void;
}

/** Sixteen digits may be more than a double holds, so such a number is read as the text that it is. */
const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;

function parsed(text: string): unknown {
  try {
    if (!/\d{16}/.test(text)) return JSON.parse(text);
    return JSON.parse(text.replace(STRING_OR_LONG_NUMBER, (found) => (found[0] === '"' ? found : `"${found}"`)));
  } catch {
    return undefined;
  }
}

/** Visits everything that is neither an array nor an object, and reads JSON within a string as the data that it is. */
export function eachLeaf(value: unknown, key: string | undefined, visitor: LeafVisitor): void {
  // JSON within a string is not held to the wire's depth, so this walk keeps its own stack.
  const pending: [unknown, string | undefined][] = [[value, key]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, holder] = next;
    const json = typeof node === 'string' && mayBeJson(node) ? parsed(node) : undefined;
    if (json !== undefined) pending.push([json, holder]);
    else if (Array.isArray(node)) for (const item of node) pending.push([item, holder]);
    else if (isPlainObject(node)) {
      for (const name of Object.keys(node)) {
        visitor.key?.(name);
        pending.push([node[name], name]);
      }
    } else if (node !== undefined && node !== null) visitor.leaf(node, holder);
  }
}
