import { scrub } from '../disclosure/prohibited/index.js';
import { type Policy, routeOf } from '../policy/policy.js';
import type { AuthoredStep, Constraint, Delivery } from '../wire/delivery.js';
import type { Withheld } from '../wire/envelope.js';
import { own } from '../wire/value.js';
import { withPolicyConstraints } from './checks/constraints.js';
import { scopeOf } from './checks/scope.js';
import type { Submission } from './events.js';

/** What the sender of an envelope holds, according to the gate's own delivery and the current policy. */
export interface Sender
  extends Pick<
    Delivery,
    'agent' | 'run' | 'path' | 'principal' | 'caseId' | 'facts' | 'mandate' | 'scope' | 'targets'
  > {
  constraints: Constraint[];
  /** Its own steps, from before it delegated too. */
  steps: AuthoredStep[];
  /** What was removed from the facts. */
  withheld: Withheld[];
}

function ownSteps({ turn, parent, envelope }: Submission): AuthoredStep[] {
  const steps = (envelope.history ?? []).map((step) => ({ ...step, author: turn.agent, run: turn.id }));
  return [...(parent?.steps ?? []), ...steps];
}

export function senderOf(policy: Policy, submission: Submission): Sender {
  const { turn, parent, envelope } = submission;
  const { agent, id: run } = turn;
  const standing = own(policy.agents, agent);
  const constraints = withPolicyConstraints(parent?.constraints ?? [], policy.constraints, standing?.constraints ?? []);
  const common = { agent, run, constraints, steps: ownSteps(submission) };
  if (parent) {
    const { path, principal, caseId, facts, mandate, targets } = parent;
    const scope = scopeOf(policy, mandate, routeOf(policy, parent.from, agent), agent);
    const withheld = parent.withheld.filter((item) => /^facts\b/.test(item.path));
    return { ...common, path: [...path, agent], principal, caseId, facts, mandate, scope, targets, withheld };
  }

  const start = envelope.kind === 'start' ? envelope : undefined;
  const facts = scrub(start?.request.facts ?? {}, ['facts'], policy.prohibited);
  const stated = (envelope.withheld ?? []).filter((item) => /^(request\.)?facts\b/.test(item.path));
  const listed = stated.map(({ path, reason }) => ({ path: path.replace(/^request\./, ''), reason }));
  return {
    ...common,
    path: [agent],
    principal: start?.request.principal,
    caseId: start?.request.caseId,
    facts: facts.value,
    mandate: (standing?.starts ?? []).filter((capability) => !policy.blocked.includes(capability)),
    scope: [],
    targets: start?.call.targets ?? [],
    withheld: [...scrub(listed, [], policy.prohibited).value, ...facts.withheld],
  };
}
