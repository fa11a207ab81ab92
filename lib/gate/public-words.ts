import { scrub } from '../disclosure/prohibited/index.js';
import type { Policy } from '../policy/policy.js';
import type { Delivery } from '../wire/delivery.js';

// An agent chooses three kinds of word that go into the evidence, which can never be erased: a failure's code, a
// constraint's id and its model's name. A model likes to build such words from the case at hand.

/** Whom and what a run works on. */
export type Concerns = Pick<Delivery, 'principal' | 'caseId' | 'targets'>;

const SHORTEST_IDENTIFIER = 3;

const spelled = (text: string): string => `-${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('-')}-`;

/** Whether a word holds prohibited data, or names the principal, the case or a target. */
export function holdsData(policy: Policy, word: string, { principal = '', caseId = '', targets }: Concerns): boolean {
  const said = spelled(word);
  const isNamed = (id: string): boolean => id.length >= SHORTEST_IDENTIFIER && said.includes(spelled(id));
  return (
    [principal, caseId, ...(targets === 'any' ? [] : targets)].some(isNamed) ||
    scrub(word, [], policy.prohibited).value !== word
  );
}

/** A code that holds data gives way to a general one, and reaches the caller in the message. */
export function publicCode(policy: Policy, code: string, concerns: Concerns | undefined): string {
  return concerns && !holdsData(policy, code, concerns) ? code : 'agent.failed';
}

export function publicModel(policy: Policy, model: string, concerns: Concerns): string {
  const isAddress = /@.*\.[a-z]{2,}/i.test(model);
  return isAddress || holdsData(policy, model, concerns) ? '?' : model;
}
