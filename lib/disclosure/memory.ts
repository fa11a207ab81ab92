import type { ProhibitedPolicy } from '../policy/policy.js';
import { scrub } from './prohibited/index.js';

export interface ScrubbedEntry {
  key: string;
  value: unknown;
  reasons: [part: 'key' | 'value', reason: string][];
}

/** Removes prohibited data from a memory entry. Under its key, a value such as that of `password` is known for what it is. */
export function scrubEntry(entry: { key: string; value?: unknown }, prohibited: ProhibitedPolicy): ScrubbedEntry {
  const key = scrub(entry.key, [], prohibited);
  const value = scrub(entry.value, [key.value], prohibited);
  const reasons = (['key', 'value'] as const).flatMap((part) => {
    const found = new Set({ key, value }[part].withheld.map(({ reason }) => reason));
    return [...found].map((reason): ScrubbedEntry['reasons'][number] => [part, reason]);
  });
  return { key: key.value, value: value.value, reasons };
}
