import { caseApprovers } from '../../policy/policy.js';
import { keys } from '../../wire/keys.js';
import type { Draft } from '../draft.js';
import type { PlannedAction } from '../plan.js';
import { DEFAULT_WITHIN_MS, type TimedNeed } from './approval.js';

/** Marks an action's target for this chain. One that another chain of the case has marked needs a person. */
export function markTarget(draft: Draft, caseId: string | undefined, planned: PlannedAction): TimedNeed[] {
  if (caseId === undefined || planned.repeat) return [];
  const { chain, blind, policy } = draft.situation;
  if (draft.wins(keys.caseTarget(blind('case-target', [caseId, planned.call.target])), Buffer.from(chain))) return [];
  return [{ reason: 'case', by: caseApprovers(policy, planned.action), count: 1, withinMs: DEFAULT_WITHIN_MS }];
}
