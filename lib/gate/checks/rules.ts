import type { Denial } from '../../policy/denial.js';
import type { Guards } from '../../policy/policy.js';
import type { RuleScope } from '../../policy/rules.js';

/** `place` is that of the route or action in the policy. A rule is the policy's own text, so the evidence may quote it. */
export function checkRules({ rules }: Guards, place: string, scope: RuleScope): Denial | undefined {
  for (const source of rules) {
    const holds = scope.holds(source);
    if (holds === true) continue;
    const rule = `${place}.rule`;
    return holds === 'error'
      ? ruleError(rule, source)
      : {
          code: 'rule.failed',
          message: `the rule \`${source}\` does not hold`,
          rule,
          remedy: 'Keep within the rule, or change the policy.',
        };
  }
  return undefined;
}

export function ruleError(rule: string, source: string): Denial {
  return {
    code: 'rule.error',
    message: `the rule \`${source}\` could not be evaluated: a field is missing or of another type, or it is too costly`,
    rule,
    remedy: 'Supply every fact and field that it reads, or guard them with has().',
  };
}
