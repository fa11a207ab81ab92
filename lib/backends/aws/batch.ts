import type { EntryResult } from '../ports.js';
import { isThrottling } from './faults.js';

/** SQS and SNS answer a batch alike: with 200, and two lists in no order. */
export interface BatchAnswer {
  Successful?: { Id?: string }[];
  Failed?: { Id?: string; Code?: string; SenderFault?: boolean }[];
}

/** Each entry's id is its index. */
export function numbered<Entry>(entries: readonly Entry[]): (Entry & { Id: string })[] {
  return entries.map((entry, index) => ({ ...entry, Id: String(index) }));
}

export function resultsOf(size: number, { Successful = [], Failed = [] }: BatchAnswer): EntryResult[] {
  return Array.from({ length: size }, (_, index): EntryResult => {
    const isThis = ({ Id }: { Id?: string }): boolean => Id === String(index);
    if (Successful.some(isThis)) return { ok: true };
    const { Code: code = 'Unanswered', SenderFault = false } = Failed.find(isThis) ?? {};
    return { ok: false, retryable: !SenderFault || isThrottling(code), code };
  });
}
