import type { Denial } from '../../policy/denial.js';
import type { Policy } from '../../policy/policy.js';
import type { MemoryWrite } from '../../wire/envelope.js';
import { own } from '../../wire/value.js';
import type { Submission } from '../events.js';

function problemWith(
  policy: Policy,
  { turn: { agent }, recalled }: Submission,
  write: MemoryWrite,
): string | undefined {
  const segment = own(policy.memory, write.segment);
  if (!segment) return `${agent} named a memory segment that is not in the policy`;
  if (!('endorses' in write))
    return segment.write.includes(agent) ? undefined : `${agent} may not write to "${write.segment}"`;
  if (!segment.approve.includes(agent)) return `${agent} may not approve entries in "${write.segment}"`;
  const entry = recalled.find(({ id, segment }) => id === write.endorses && segment === write.segment);
  if (!entry) return `${agent} endorsed an entry that it was not given`;
  return entry.author === agent ? `${agent} endorsed its own entry` : undefined;
}

export function checkMemory(policy: Policy, submission: Submission): Denial | undefined {
  for (const [position, write] of (submission.envelope.memory ?? []).entries()) {
    const message = problemWith(policy, submission, write);
    if (!message) continue;
    const remedy =
      'Keep to the segment\'s "write" and "approve" lists. An entry is approved by someone other than its author.';
    return { code: 'scope.memory', message, path: `memory[${position}]`, rule: 'memory', remedy };
  }
  return undefined;
}
