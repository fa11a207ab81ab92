import { hasMarker } from '../../disclosure/markers.js';
import type { Denial } from '../../policy/denial.js';
import { capabilitiesOf, type Policy } from '../../policy/policy.js';
import { type RuleScope, ruleProblem } from '../../policy/rules.js';
import type { Constraint } from '../../wire/delivery.js';
import type { ConstraintInput } from '../../wire/envelope.js';
import { POLICY_AUTHOR } from '../../wire/ids.js';
import { WIRE_LIMITS } from '../../wire/limits.js';
import { own } from '../../wire/value.js';
import type { Situation } from '../events.js';
import { isPublicId } from '../public-words.js';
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
  const ids = new Set(lists.flat().map(({ id }) => id));
  const known = new Set(held.filter(({ id }) => ids.has(id)).map(wording));
  const stated = new Map(lists.flat().map((input) => [wording(input), input]));
  const added = [...stated].filter(([words]) => !known.has(words)).map(([, input]) => carried(input, POLICY_AUTHOR));
  return added.length > 0 ? byPriority([...held, ...added]) : held;
}

/** An agent may pass on what it was given, and the filter may then redact the text. The first wording stands. */
function restates(input: ConstraintInput, held: Constraint): boolean {
  return wording(held) === wording(hasMarker(input.text) ? { ...input, text: held.text } : input);
}

/** The evidence names every constraint, so an id that holds data is replaced by its digest. */
function publicId({ policy, blind }: Situation, sender: Sender, id: string): string {
  const isKnown = sender.constraints.some((held) => held.id === id);
  return isKnown || isPublicId(policy, id, sender) ? id : `id-${blind('constraint', id).slice(0, 12)}`;
}

function flaw(policy: Policy, { forbid = [], action, rule }: ConstraintInput): string | undefined {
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
  situation: Situation,
  sender: Sender,
  inputs: readonly ConstraintInput[],
): Constraint[] | Denial {
  if (inputs.length === 0) return sender.constraints;
  const all = [...sender.constraints];
  for (const [position, given] of inputs.entries()) {
    const input = { ...given, id: publicId(situation, sender, given.id) };
    const path = `constraints[${position}]`;
    const namesakes = all.filter(({ id }) => id === input.id);
    if (namesakes.some((held) => restates(input, held))) continue;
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
    const problem = flaw(situation.policy, input);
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

/** Those of the sender's constraints, and of the performer's own, that speak of an action. */
export function constraintsOn(policy: Policy, sender: Sender, action: string, performer: string): Constraint[] {
  const all = withPolicyConstraints(sender.constraints, own(policy.agents, performer)?.constraints ?? []);
  return all.filter((constraint) => constraint.action === action || constraint.forbid?.includes(action));
}

export function enforceConstraints(
  constraints: readonly Constraint[],
  action: string,
  scope: RuleScope,
): Denial | undefined {
  for (const { id, setBy, forbid, rule = 'false' } of constraints) {
    const violation = (code: Denial['code'], verb: string): Denial => ({
      code,
      message: `${action} ${verb} the constraint "${id}", set by ${setBy}`,
      constraint: { id, setBy },
      remedy: 'Keep within run.constraints: no later agent can lift one.',
    });
    if (forbid?.includes(action)) return violation('constraint.forbidden', 'is forbidden by');
    const holds = scope.holds(rule);
    if (holds === 'error') return violation('constraint.error', 'could not be checked against');
    if (!holds) return violation('constraint.violated', 'breaks');
  }
  return undefined;
}
