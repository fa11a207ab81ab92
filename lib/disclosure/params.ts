import type { Denial } from '../policy/denial.js';
import type { ActionPolicy, Policy } from '../policy/policy.js';
import type { ActionCall } from '../wire/envelope.js';
import { checkContract } from './contract/check.js';
import { scrub } from './prohibited/index.js';
import { publicWithheld } from './withheld.js';

/** An action's params are never altered, so what would be redacted or withheld elsewhere denies the action. */
export function checkParams(policy: Policy, action: ActionPolicy, call: ActionCall): Denial | undefined {
  const found =
    scrub(call.target, ['target'], policy.prohibited).withheld[0] ??
    scrub(call.params, ['params'], policy.prohibited).withheld[0] ??
    call.withheld?.find(({ reason }) => reason.startsWith('prohibited'));
  const [entry] = publicWithheld(action.params, found ? [found] : []);
  if (!entry) return checkContract(action.params, call.params === undefined ? {} : call.params, 'params');
  const [, kind] = entry.reason.split(':');
  return {
    code: 'contract.prohibited',
    message: `${entry.path} holds prohibited data${kind ? ` (${kind})` : ''}, and an action is never altered to remove it.`,
    remedy: 'Pass a reference that the performer can look up, in place of the data itself.',
    path: entry.path,
  };
}
