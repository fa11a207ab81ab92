import type { Session } from '../agent/session.js';
import { listAll } from '../backends/list-all.js';
import { RelayError } from '../errors.js';
import type { Policy } from '../policy/policy.js';
import { canonical, sha256 } from '../wire/digest.js';
import { keys } from '../wire/keys.js';

export const DIGEST_PATTERN: RegExp = /^[0-9a-f]{8,64}$/;

async function fullDigest({ backend }: Session, start: string): Promise<string> {
  const found = (await listAll(backend.objects, keys.policy(start))).map((key) => key.slice(keys.policy('').length));
  if (found.length > 1)
    throw new RelayError('input.invalid', `Several policies start with ${start}. Give more digits.`);
  return found[0] ?? start;
}

/** A policy that a gate has run under, by its digest or the start of it. */
export async function readPolicy(session: Session, digest: string): Promise<Policy> {
  const full = digest.length === 64 ? digest : await fullDigest(session, digest);
  const stored = await session.backend.objects.get(keys.policy(full));
  if (!stored) {
    throw new RelayError(
      'input.unknown-name',
      `The store has no policy ${digest}. A gate stores its policy with its first message; until then, name the config's file.`,
    );
  }
  const { digest: _stated, ...body } = JSON.parse(stored.body.toString()) as Policy;
  if (sha256(canonical(body)) === full) return { ...body, digest: full };
  throw new RelayError(
    'content.checksum',
    `${keys.policy(full)} does not match its digest. Find out in CloudTrail who wrote it.`,
  );
}
