import { scrub } from '../disclosure/prohibited/index.js';
import { isUnder } from '../disclosure/withheld.js';
import { type Policy, routeOf } from '../policy/policy.js';
import type { AuthoredStep, Constraint, Delivery } from '../wire/delivery.js';
import type { EnvelopeOf, Step, Withheld } from '../wire/envelope.js';
import type { Turn } from '../wire/state.js';
import { own } from '../wire/value.js';
import { withPolicyConstraints } from './checks/constraints.js';
import { scopeOf } from './checks/scope.js';
import type { Submission } from './events.js';
import type { Concerns } from './public-words.js';

/** What the sender of an envelope holds, according to the gate's own delivery and the current policy. */
export interface Sender extends Concerns, Pick<Delivery, 'agent' | 'run' | 'path' | 'facts' | 'mandate' | 'scope'> {
  constraints: Constraint[];
  /** Its own steps, from before it delegated too. */
  steps: AuthoredStep[];
  /** What was removed from the facts. */
  withheld: Withheld[];
}

export function authoredBy({ agent, id }: Turn, steps: readonly Step[] = []): AuthoredStep[] {
  return steps.map((step) => ({ ...step, author: agent, run: id }));
}

export function concernsOf({ parent, envelope }: Submission): Concerns {
  const { principal, caseId } = parent ?? (envelope as EnvelopeOf<'start'>).request;
  const { targets = [] } = parent ?? (envelope as EnvelopeOf<'start'>).call;
  return { principal, caseId, targets };
}

function starter(policy: Policy, submission: Submission): Sender {
  const { turn } = submission;
  const { request, history, withheld = [] } = submission.envelope as EnvelopeOf<'start'>;
  const standing = own(policy.agents, turn.agent);
  const facts = scrub(request.facts ?? {}, ['facts'], policy.prohibited);
  const removedBySender = withheld.filter((entry) => isUnder('facts', entry));
  return {
    ...concernsOf(submission),
    agent: turn.agent,
    run: turn.id,
    path: [turn.agent],
    facts: facts.value,
    mandate: (standing?.starts ?? []).filter((capability) => !policy.blocked.includes(capability)),
    scope: [],
    constraints: withPolicyConstraints([], policy.constraints, standing?.constraints ?? []),
    steps: authoredBy(turn, history),
    withheld: [...scrub(removedBySender, [], policy.prohibited).value, ...facts.withheld],
  };
}

export function senderOf(policy: Policy, submission: Submission): Sender {
  const { turn, parent, envelope } = submission;
  if (!parent) return starter(policy, submission);
  const { agent } = turn;
  const route = routeOf(policy, parent.from, agent);
  return {
    ...concernsOf(submission),
    agent,
    run: turn.id,
    path: [...parent.path, agent],
    facts: parent.facts,
    mandate: parent.mandate,
    scope: scopeOf(policy, parent.mandate, route, agent),
    constraints: withPolicyConstraints(
      parent.constraints,
      policy.constraints,
      route?.constraints ?? [],
      own(policy.agents, agent)?.constraints ?? [],
    ),
    steps: [...parent.steps, ...authoredBy(turn, envelope.history)],
    withheld: parent.withheld.filter((entry) => isUnder('facts', entry)),
  };
}
