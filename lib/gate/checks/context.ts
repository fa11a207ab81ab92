import { contextTerms } from '../../disclosure/call.js';
import { select } from '../../disclosure/fields.js';
import { scrub } from '../../disclosure/prohibited/index.js';
import { type Denial, isDenial } from '../../policy/denial.js';
import type { Policy, RoutePolicy } from '../../policy/policy.js';
import type { AgentCall } from '../../wire/envelope.js';

/**
 * What a route's guards judge: every declared field, labelled or not, and nothing else. So a decision is the same
 * whether or not the sender ran its own filter.
 */
export function declaredContext(policy: Policy, route: RoutePolicy, call: AgentCall): { value: unknown } | Denial {
  const { rules, grounded, approvals } = route;
  if (rules.length + grounded.length + approvals.length === 0) return { value: undefined };
  const { to, context = {}, withheld } = call;
  const terms = contextTerms(policy, to, route);
  const whole = select({ ...terms, hides: () => false }, context, withheld);
  // A sender may leave out a required field that its recipient would not see.
  const declared = isDenial(whole) ? select({ ...terms, labelled: 'keep' }, context, withheld) : whole;
  return isDenial(declared) ? declared : scrub(declared.value, ['context'], policy.prohibited);
}
