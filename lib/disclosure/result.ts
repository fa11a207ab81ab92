import { type Denial, isDenial } from '../policy/denial.js';
import type { Contract, Policy, RoutePolicy } from '../policy/policy.js';
import type { Withheld } from '../wire/envelope.js';
import { hiddenFrom, taintOf } from './call.js';
import { disclose, type FieldTerms, select } from './fields.js';
import { scrub } from './prohibited/index.js';
import { isUnder, Listing, labelReason, outside, screened } from './withheld.js';

/** Filters a result on its way back. Without `returns`, it carries everything that its author sees. */
export function discloseResult(
  policy: Policy,
  author: string,
  recipient: string,
  terms: { returns?: Contract; declassify: readonly string[]; labelled?: RoutePolicy['labelled'] },
  outcome: { value?: unknown; withheld?: Withheld[] },
): { value: unknown; withheld: Withheld[] } | Denial {
  const { prohibited } = policy;
  // The envelope also lists what its sender removed from memory and history, which is none of the recipient's business.
  const listed = (outcome.withheld ?? []).filter((entry) => isUnder('value', entry) || entry.reason === 'more');
  if (!terms.returns) {
    const taint = outcome.value === undefined ? [] : taintOf(policy, author, recipient, terms.declassify);
    if (taint.length > 0)
      return { value: undefined, withheld: [{ path: 'value', reason: labelReason('label', taint) }] };
    if (outcome.value === undefined) return { value: undefined, withheld: screened(listed, policy) };
    const { value, withheld } = scrub(outcome.value, ['value'], prohibited);
    return { value, withheld: screened([...withheld, ...listed], policy) };
  }
  const fieldTerms: FieldTerms = {
    root: 'value',
    contract: terms.returns,
    hides: hiddenFrom(policy, recipient),
    labelled: terms.labelled ?? 'withhold',
    prohibited,
  };
  const selection = select(fieldTerms, outcome.value, listed);
  if (isDenial(selection)) return selection;
  const listing = new Listing();
  const { value, echoes } = disclose(fieldTerms, selection, listing);
  return {
    value,
    withheld: screened([...listing.entries, ...outside(selection.removals, listed)], fieldTerms, echoes),
  };
}

/** Filters the text of a failure or an error, which carries everything that its author sees. */
export function discloseMessage(
  policy: Policy,
  author: string,
  recipient: string,
  declassify: readonly string[],
  message: string,
): { message: string; withheld: Withheld[] } {
  const taint = message === '' ? [] : taintOf(policy, author, recipient, declassify);
  if (taint.length === 0) {
    const { value, withheld } = scrub(message, ['message'], policy.prohibited);
    return { message: value, withheld: screened(withheld, policy) };
  }
  return {
    message: `The message is withheld: ${author} sees ${taint.join(', ')}, and ${recipient} does not.`,
    withheld: [{ path: 'message', reason: labelReason('label', taint) }],
  };
}
