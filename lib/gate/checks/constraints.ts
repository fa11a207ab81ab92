import { scrub } from '../../disclosure/prohibited/index.js';
import type { Denial } from '../../policy/denial.js';
import { capabilitiesOf, type Policy } from '../../policy/policy.js';
import { type RuleScope, ruleProblem } from '../../policy/rules.js';
import type { Constraint } from '../../wire/delivery.js';
import type { ConstraintInput } from '../../wire/envelope.js';
import { POLICY_AUTHOR, WORD_PATTERN } from '../../wire/ids.js';
import { WIRE_LIMITS } from '../../wire/limits.js';
import { own } from '../../wire/value.js';
import type { Sender } from '../sender.js';

function wording({ id, text, priority, forbid, action, rule }: ConstraintInput): string {
  return JSON.stringify([id, text, priority ?? 0, forbid?.toSorted() ?? [], action, rule]);
}

const carried = (input: ConstraintInput, setBy: string, run?: string): Constraint => ({
  ...input,
  priority: input.priority ?? 0,
  setBy,
  run,
});

const byPriority = (constraints: Constraint[]): Constraint[] => constraints.sort((a, b) => b.priority - a.priority);

/** Adds what the policy says today. Where it has reworded a constraint that the chain already carries, both bind. */
export function withPolicyConstraints(held: Constraint[], ...lists: readonly ConstraintInput[][]): Constraint[] {
  const stated = lists.flat();
  if (stated.length === 0) return held;
  const known = new Set(held.map(wording));
  const added = stated.filter((input) => !known.has(wording(input)) && known.add(wording(input)));
  return byPriority([...held, ...added.map((input) => carried(input, POLICY_AUTHOR))]);
}

function flaw(policy: Policy, { id, forbid = [], action, rule }: ConstraintInput): string | undefined {
  if (!WORD_PATTERN.test(id) || scrub(id, [], policy.prohibited).withheld.length > 0)
    return 'has prohibited data as its id';
  if ((action === undefined) !== (rule === undefined)) return 'needs "action" and "rule" together';
  if (action !== undefined && !own(policy.actions, action)) return 'names an action that is not in the policy';
  const capabilities = forbid.length > 0 ? capabilitiesOf(policy) : undefined;
  if (forbid.some((capability) => !capabilities?.has(capability)))
    return 'forbids a capability that is not in the policy';
  const problem = rule === undefined ? undefined : ruleProblem(rule, 'agent');
  return problem && `has a rule that ${problem}`;
}

/** The sender's constraints with its new ones. It can add, and nothing else. */
export function addConstraints(
  policy: Policy,
  sender: Sender,
  inputs: readonly ConstraintInput[],
): Constraint[] | Denial {
  if (inputs.length === 0) return sender.constraints;
  const all = [...sender.constraints];
  for (const [position, input] of inputs.entries()) {
    const path = `constraints[${position}]`;
    const namesakes = all.filter(({ id }) => id === input.id);
    if (namesakes.some((held) => wording(held) === wording(input))) continue;
    if (namesakes[0]) {
      const { id, setBy } = namesakes[0];
      const message = `${sender.agent} reworded the constraint "${id}", set by ${setBy}`;
      return {
        code: 'constraint.conflict',
        message,
        path,
        constraint: { id, setBy },
        remedy: 'Add a constraint under a new id.',
      };
    }
    const problem = flaw(policy, input);
    if (problem) {
      const message = `a constraint from ${sender.agent} ${problem}`;
      return {
        code: 'constraint.invalid',
        message,
        path,
        remedy: 'Correct it: a constraint that cannot be checked protects nothing.',
      };
    }
    all.push(carried(input, sender.agent, sender.run));
  }
  if (all.length <= WIRE_LIMITS.constraints) return byPriority(all);
  return {
    code: 'limit.constraints',
    message: `the branch would carry ${all.length} constraints, and the limit is ${WIRE_LIMITS.constraints}`,
    path: 'constraints',
    remedy: 'Combine some of them.',
  };
}

export function constraintsOn({ constraints }: Sender, action: string): Constraint[] {
  return constraints.filter((constraint) => constraint.action === action || constraint.forbid?.includes(action));
}

export function enforceConstraints(sender: Sender, action: string, scope: RuleScope): Denial | undefined {
  for (const { id, setBy, forbid, rule } of constraintsOn(sender, action)) {
    const holds = forbid?.includes(action) ? 'forbidden' : scope.holds(rule ?? 'false');
    if (holds === true) continue;
    const [code, verb] =
      holds === 'forbidden'
        ? (['constraint.forbidden', 'is forbidden by'] as const)
        : holds === 'error'
          ? (['constraint.error', 'could not be checked against'] as const)
          : (['constraint.violated', 'breaks'] as const);
    return {
      code,
      message: `${action} ${verb} the constraint "${id}", set by ${setBy}`,
      constraint: { id, setBy },
      remedy: 'Keep within run.constraints: no later agent can lift one.',
    };
  }
  return undefined;
}
