import type { Denial } from '../../policy/denial.js';
import type { Policy } from '../../policy/policy.js';
import type { MemoryWrite } from '../../wire/envelope.js';
import { type Flattened, flattened } from '../../wire/flatten.js';
import { WIRE_LIMITS } from '../../wire/limits.js';
import { own } from '../../wire/value.js';
import type { Submission } from '../events.js';
import { OVERSIZED } from './limits.js';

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

function bytesOf({ json, parts }: Flattened): number {
  const pieces = [JSON.stringify([json, parts.map(({ path }) => path)]), ...parts.map(({ data }) => data)];
  return pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
}

export function checkMemory(policy: Policy, submission: Submission): Denial | undefined {
  for (const [position, write] of (submission.envelope.memory ?? []).entries()) {
    const path = `memory[${position}]`;
    const flat = flattened(write);
    if (!flat) return { ...OVERSIZED, path };
    const bytes = bytesOf(flat);
    if (bytes > WIRE_LIMITS.memoryEntryBytes) {
      const message = `${path} is ${bytes} bytes, and the limit is ${WIRE_LIMITS.memoryEntryBytes}`;
      return { code: 'limit.memory', message, path, remedy: "Remember less, or remember an artifact's reference." };
    }
    const message = problemWith(policy, submission, write);
    if (!message) continue;
    const remedy =
      'Keep to the segment\'s "write" and "approve" lists. An entry is approved by someone other than its author.';
    return { code: 'scope.memory', message, path, rule: 'memory', remedy };
  }
  return undefined;
}
