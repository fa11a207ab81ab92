import { isDenial } from '../../policy/denial.js';
import type { EnvelopeOf } from '../../wire/envelope.js';
import type { OpenHold } from '../../wire/state.js';
import { own } from '../../wire/value.js';
import { isMet } from '../checks/approval.js';
import type { Draft, Verdict } from '../draft.js';
import { isUnreadable, type Outcome } from '../events.js';
import { judge } from '../judge.js';
import { allow } from './allow.js';
import { closeHold, hold, isSameQuestion, markCaseTargets, needsIn } from './hold.js';
import { deny, repairOrDeny, retryOrFail } from './refuse.js';

function describeChain(draft: Draft, { request, call }: EnvelopeOf<'start'>): void {
  const { policy, head, situation } = draft;
  const { principal, caseId, lifetimeMs = policy.limits.lifetimeMs } = request;
  draft.updateHead({
    first: own(policy.agents, call.to) && call.to,
    principal: principal === undefined ? head.principal : situation.blind('principal', principal),
    case: caseId === undefined ? undefined : situation.blind('case', caseId),
    dueAt: Math.min(head.dueAt, head.startedAt + lifetimeMs),
  });
}

/** Allows, holds, sends back or denies a run's outcome. With `held`, it is judged afresh on an approver's vote. */
export function decideOutcome(draft: Draft, outcome: Outcome, held?: OpenHold): Verdict {
  const leave = (): void => {
    if (held) closeHold(draft, held);
    else if (draft.work.get(outcome.turn.id)) draft.work.set(outcome.turn.id, null);
  };
  if (isUnreadable(outcome)) {
    leave();
    // Its worker may still hold the message, unable to tell a missing delivery from a forbidden one.
    if (!outcome.ref) draft.effects.push({ type: 'revoke', agent: outcome.turn.agent, run: outcome.turn.id });
    return deny(draft, outcome);
  }

  const { envelope } = outcome;
  if (envelope.kind === 'error') {
    leave();
    return retryOrFail(draft, outcome, envelope);
  }
  if (envelope.kind === 'start') describeChain(draft, envelope);
  const plan = judge(draft, outcome);
  if (isDenial(plan)) {
    leave();
    return repairOrDeny(draft, outcome, plan);
  }

  markCaseTargets(draft, plan);
  const needs = needsIn(plan);
  const continued = held && isSameQuestion(held, needs) ? held : undefined;
  const votes = continued?.votes ?? [];
  const approved = needs.every((need) => isMet(need, votes));
  if (approved || !continued) leave();
  if (!approved) return hold(draft, plan, needs, votes, continued);
  return {
    ...allow(draft, plan, votes),
    hold: held && { id: held.id, needs: needs.map(({ reason, by, count }) => ({ reason, by, count })), votes },
  };
}
