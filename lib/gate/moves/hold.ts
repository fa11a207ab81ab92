import type { Denial } from '../../policy/denial.js';
import type { ApprovalRequest, Need } from '../../wire/delivery.js';
import type { EnvelopeOf } from '../../wire/envelope.js';
import { OPERATOR } from '../../wire/ids.js';
import { keys } from '../../wire/keys.js';
import type { Ref } from '../../wire/pointer.js';
import type { Ending, OpenHold } from '../../wire/state.js';
import { DEFAULT_WITHIN_MS, isMet, type TimedNeed } from '../checks/approval.js';
import type { Draft, Verdict } from '../draft.js';
import type { Plan, PlannedAction } from '../plan.js';
import { openDelegation } from './allow.js';
import { endBranch, fillSlot } from './ending.js';
import { deadLetter, destinations } from './refuse.js';

/** A target that another chain of the same case has marked makes this one wait for a person. */
export function markCaseTargets(draft: Draft, { sender, calls }: Plan): void {
  if (sender.caseId === undefined) return;
  const { chain, blind } = draft.situation;
  const anyone = Object.keys(draft.policy.approvers);
  for (const planned of calls.filter((call): call is PlannedAction => 'action' in call && !call.repeat)) {
    const marker = keys.caseTarget(blind('case-target', [sender.caseId, planned.call.target]));
    if (draft.wins(marker, Buffer.from(chain))) continue;
    const usual = [...new Set(planned.action.approvals.flatMap(({ by }) => by))];
    const by = [usual, anyone].find((approvers) => approvers.length > 0) ?? [OPERATOR];
    planned.needs.push({ reason: 'case', by, count: 1, withinMs: DEFAULT_WITHIN_MS });
  }
}

export function needsIn({ calls }: Plan): TimedNeed[] {
  return [...new Map(calls.flatMap(({ needs }) => needs).map((need) => [JSON.stringify(need), need])).values()];
}

/** Votes carry over to a policy that wants more of them, but not to a doubt that the voters were never told of. */
export function isSameQuestion(held: OpenHold, needs: readonly Need[]): boolean {
  return needs.every(({ reason }) => held.needs.some((earlier) => earlier.reason === reason));
}

function requestFor(
  { submission, sender, calls }: Plan,
  hold: Pick<OpenHold, 'id' | 'needs' | 'since' | 'dueAt'>,
  chain: string,
): ApprovalRequest {
  const { agent, run, path, principal, caseId, facts, constraints } = sender;
  const { confidence, agreement } = submission.envelope;
  return {
    ...{ kind: 'hold', id: hold.id, chain, run, from: agent, path, principal, caseId, facts, constraints },
    ...{ needs: hold.needs, confidence, agreement, heldAt: hold.since, expiresAt: hold.dueAt },
    calls: calls.map((planned) => {
      const artifacts = planned.call.artifacts ?? [];
      if ('route' in planned)
        return { to: planned.call.to, task: planned.disclosed.task, context: planned.disclosed.context, artifacts };
      return { action: planned.call.action, target: planned.call.target, params: planned.call.params ?? {}, artifacts };
    }),
  };
}

function withdraw(draft: Draft, hold: string, approvers: readonly string[]): void {
  for (const approver of approvers) draft.effects.push({ type: 'withdraw', approver, hold });
}

export function closeHold(draft: Draft, { id, requests }: OpenHold): void {
  draft.work.set(id, null);
  withdraw(draft, id, Object.keys(requests));
}

/** Parks a plan, or keeps it parked as `held` with one more vote. No message waits: a vote brings it back. */
export function hold(draft: Draft, plan: Plan, timed: readonly TimedNeed[], votes: string[], held?: OpenHold): Verdict {
  const { turn, ref, envelope } = plan.submission;
  const { now } = draft;
  const needs: Need[] = timed.map(({ reason, by, count }) => ({ reason, by, count }));
  const since = held?.since ?? now;
  const dueAt = Math.min(
    since + Math.min(...timed.map(({ withinMs }) => withinMs)),
    turn.branchDueAt ?? Number.POSITIVE_INFINITY,
  );
  const id = held?.id ?? draft.nextId();
  const unmet = needs.filter((need) => !isMet(need, votes));
  const waitingFor = [...new Set(unmet.flatMap(({ by }) => by))].filter((approver) => !votes.includes(approver));

  const request = requestFor(plan, { id, needs, since, dueAt }, draft.situation.chain);
  const requests = Object.fromEntries(
    waitingFor.map((approver) => [approver, held?.requests[approver] ?? draft.upload(approver, request)]),
  );
  const calls = envelope.kind === 'delegate' ? plan.calls.length : undefined;
  draft.open({ type: 'hold', id, turn, envelope: ref, calls, needs, votes, requests, since, dueAt });

  const newcomers = waitingFor.filter((approver) => !held?.requests[approver]);
  withdraw(
    draft,
    id,
    Object.keys(held?.requests ?? {}).filter((approver) => !waitingFor.includes(approver)),
  );
  for (const approver of newcomers) draft.effects.push({ type: 'ask', approver, hold: id });
  if (newcomers.length > 0) draft.notify('hold', id, newcomers);
  if (!held && needs.some(({ reason }) => reason === 'case')) draft.notify('case-repeat', id);

  const why = [...new Set(unmet.map(({ reason }) => WHY_HELD[reason]))].join(', and ');
  return {
    decision: 'hold',
    reason: {
      code: 'held',
      message: `${why}; waiting for ${waitingFor.join(', ')}`,
      remedy: `Run "sealed-handoff approve ${id}", or reject it.`,
    },
    passages: destinations(draft, plan.submission),
    hold: { id, needs, votes },
  };
}

const WHY_HELD: Readonly<Record<Need['reason'], string>> = {
  approval: 'the policy asks for approval',
  confidence: 'its confidence is low or not stated',
  agreement: 'repeated decisions disagreed, or none were stated',
  case: 'another chain of this case has touched the target',
};

/** An agent that delegated keeps its work, and hears why in `run.results`. A handoff's branch ends. */
export function turnDown(
  draft: Draft,
  held: OpenHold,
  denial: Denial,
  vote?: { by: string; ref: Ref; command: EnvelopeOf<'reject'> },
): Verdict {
  const { id, turn, envelope, calls, needs, votes } = held;
  const source = vote && { by: vote.by, ref: vote.ref };
  const ending: Ending = { status: 'denied', code: denial.code, message: denial.message, source };
  closeHold(draft, held);
  deadLetter(draft, turn, envelope, denial.code);
  if (calls === undefined) endBranch(draft, turn, ending, vote?.command);
  else {
    draft.updateHead({ runs: draft.head.runs + 1 });
    openDelegation(draft, turn, envelope, calls);
    for (let index = 0; index < calls; index++) fillSlot(draft, { delegation: turn.id, index }, ending);
  }
  return { decision: 'deny', reason: denial, hold: { id, needs, votes } };
}
