import type { Reason } from '../../wire/record.js';
import type { Draft, Verdict } from '../draft.js';
import type { Performed } from '../events.js';
import { publicCode } from './allow.js';
import { delegationOf } from './ending.js';
import { issuePermit, markUnknown, settle, writeOf } from './permit.js';
import { wakeAfter } from './run.js';

/** A performer's outcome. It reports a fact, so it is recorded and never denied. */
export function decidePerformed(draft: Draft, { permit, ref, envelope, delivery }: Performed): Verdict {
  const { agent, action, attempt } = permit;
  const source = { by: agent, ref };
  if (envelope?.kind === 'done') {
    settle(draft, permit, { status: 'done', source }, false);
    return { decision: 'allow', reason: { code: 'done', message: `${agent} performed ${action}` } };
  }
  if (envelope?.kind === 'fail') {
    const code = publicCode(draft, envelope.code);
    settle(draft, permit, { status: 'failed', code, source }, true);
    return { decision: 'allow', reason: { code, message: `${agent} refused to perform ${action}` } };
  }
  if (envelope?.kind !== 'error') return markUnknown(draft, permit, `the outcome from ${agent} cannot be read`, true);
  if (!permit.idempotent || permit.unknown) return markUnknown(draft, permit, `${agent} threw`, true);

  const { policy } = draft;
  const wakeAt = wakeAfter(draft, attempt);
  const wanted = writeOf(draft, permit).waiters.some((slot) => delegationOf(draft, slot));
  const stillAllowed = policy.actions[action]?.performedBy === agent && !policy.blocked.includes(action);
  if (
    delivery &&
    wanted &&
    stillAllowed &&
    attempt < policy.limits.attempts &&
    (wakeAt ?? draft.now) < delivery.expiresAt
  ) {
    draft.work.set(permit.id, null);
    const next = issuePermit(draft, { ...delivery, attempt: attempt + 1 }, permit.write, wakeAt);
    return {
      decision: 'retry',
      reason: {
        code: 'handler.error',
        message: `${agent} threw, and gets attempt ${next.attempt} with the same idempotency key`,
      },
      passages: [{ to: agent, action, run: next.id, delivery: next.ref, scope: [action] }],
    };
  }
  const reason: Reason = {
    code: 'limit.attempts',
    message: `${agent} threw on its last attempt at ${action}, so the write is unconfirmed and may have landed`,
    rule: 'limits.attempts',
    remedy: `Look for the permit's idempotency key in the system that ${agent} writes to.`,
  };
  settle(draft, permit, { status: 'failed', code: reason.code, message: reason.message, source }, false);
  draft.notify('unconfirmed-write', permit.id);
  return { decision: 'fail', reason };
}
