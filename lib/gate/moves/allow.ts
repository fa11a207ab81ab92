import { publicWithheld } from '../../disclosure/index.js';
import { scrub } from '../../disclosure/prohibited/index.js';
import { callsOf } from '../../wire/envelope.js';
import type { Passage } from '../../wire/record.js';
import type { Slot, Turn } from '../../wire/state.js';
import { artifactDigest, reviewsOf, withReviews } from '../checks/artifacts.js';
import { hopAfter, runsAfter } from '../checks/limits.js';
import type { Draft, Verdict } from '../draft.js';
import type { Submission } from '../events.js';
import type { Plan, PlannedCall } from '../plan.js';
import { endBranch } from './ending.js';
import { recall, remember } from './memory.js';
import { askForWrite } from './permit.js';
import { after, earliest, issueRun } from './run.js';

/** An agent's code goes into the evidence, unless it turns out to be a credential in the shape of one. */
export function publicCode({ policy }: Draft, code: string): string {
  return scrub(code, [], policy.prohibited).value === code ? code : 'agent.failed';
}

export function openDelegation(draft: Draft, turn: Turn, envelope: Submission['ref'], calls: number): void {
  draft.open({
    type: 'delegation',
    id: turn.id,
    turn,
    envelope,
    calls,
    pending: calls,
    since: draft.now,
    dueAt: turn.branchDueAt,
  });
}

function deliver(draft: Draft, { submission, sender }: Plan, planned: PlannedCall, slot: Slot | undefined): Passage {
  const { turn, envelope, parent } = submission;
  const { call, route, disclosed, constraints } = planned;
  const { task, context, questions, history } = disclosed;
  const { principal, caseId, facts, path } = sender;
  const memory = recall(draft, submission.memory, call.to);
  const onDemand = route.history === 'on-demand' && history.length > 0;
  const passage = issueRun(
    draft,
    {
      ...{ agent: call.to, from: sender.agent, parent: turn.id, attempt: 1, path, principal, caseId, facts },
      ...{ task, context, questions, constraints, rejections: [], steps: [], traceparent: envelope.traceparent },
      answers: parent && envelope.kind === 'handoff' ? parent.answers : { owner: sender.agent, to: call.to },
      mandate: sender.mandate.filter((capability) => call.can?.includes(capability) ?? true),
      targets: call.targets ?? sender.targets,
      artifacts: withReviews(draft, submission, call.artifacts),
      withheld: [...disclosed.withheld, ...sender.withheld, ...memory.withheld],
      history: route.history === 'full' ? history : undefined,
      historyAnnex: onDemand ? draft.upload(call.to, history, 'annex') : undefined,
      memoryAnnex: memory.memoryAnnex,
    },
    { hop: hopAfter(turn, [call]), slot, branchDueAt: earliest(turn.branchDueAt, after(draft.now, call.deadlineMs)) },
  );
  return {
    ...passage,
    fields: disclosed.fields,
    withheld: publicWithheld(route.context, disclosed.withheld),
    history: route.history,
    artifacts: call.artifacts?.map((artifact) => artifactDigest(draft, artifact)),
    recalled: memory.recalled,
    grounded: planned.grounded,
    met: planned.met,
  };
}

/** Carries out a plan that needs nobody's approval, or has it from `votes`. */
export function allow(draft: Draft, plan: Plan, votes: readonly string[]): Verdict {
  const { submission } = plan;
  const { turn, envelope, ref } = submission;
  const memory = remember(draft, submission);
  for (const { artifact } of envelope.reviews ?? []) {
    draft.reviews.set(artifactDigest(draft, artifact), reviewsOf(draft, submission, artifact));
  }

  const source = { by: turn.agent, ref };
  if (envelope.kind === 'done') {
    endBranch(draft, turn, { status: 'done', source }, envelope);
    return { decision: 'allow', reason: { code: 'done', message: `${turn.agent} finished` }, memory };
  }
  if (envelope.kind === 'fail') {
    const code = publicCode(draft, envelope.code);
    endBranch(draft, turn, { status: 'failed', code, source }, envelope);
    return { decision: 'allow', reason: { code, message: `${turn.agent} gave up` }, memory };
  }

  draft.updateHead({ runs: runsAfter(draft.head, envelope) });
  const delegates = envelope.kind === 'delegate';
  if (delegates) openDelegation(draft, { ...turn, hop: hopAfter(turn, callsOf(envelope)) }, ref, plan.calls.length);
  const passages = plan.calls.map((planned, index) => {
    const slot = { delegation: turn.id, index };
    return 'route' in planned
      ? deliver(draft, plan, planned, delegates ? slot : turn.slot)
      : askForWrite(draft, plan, planned, slot, votes);
  });
  const approved = votes.length > 0 ? `, and approved by ${votes.join(' and ')}` : '';
  return {
    decision: 'allow',
    reason: { code: 'allowed', message: `within its route, contract, scope and limits${approved}` },
    passages,
    memory,
  };
}
