import { isPlainObject } from '../wire/value.js';

/** Copies arrays and objects. Strings and bytes are shared, where `structuredClone` would copy megabytes of them. */
export function copyOf<Value>(value: Value, leaf: (value: unknown) => unknown = (same) => same): Value {
  if (Array.isArray(value)) return value.map((item) => copyOf(item, leaf)) as Value;
  if (!isPlainObject(value)) return leaf(value) as Value;
  // Spreading first makes `__proto__` an ordinary property, which is then safe to assign.
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) copy[key] = copyOf(copy[key], leaf);
  return copy as Value;
}
