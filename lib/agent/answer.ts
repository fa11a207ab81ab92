import { prepare } from '../disclosure/index.js';
import { scrub } from '../disclosure/prohibited/index.js';
import { RelayError } from '../errors.js';
import type { Contract } from '../policy/policy.js';
import { encode } from '../wire/codec.js';
import type { OutcomeEnvelope } from '../wire/envelope.js';
import type { Session } from './session.js';
import { describeThrown, textOf } from './thrown.js';

const LONGEST_ERROR = 4000;
/** JSON can spend six bytes on a character, and the envelope needs some of its own. */
const BYTES_PER_CHARACTER = 8;

/** Filters an outcome and encodes it. The worker filters but does not judge, so what is forbidden still goes. */
export async function packOutcome(
  { policy }: Session,
  agent: string,
  envelope: OutcomeEnvelope,
  returns?: Contract,
): Promise<Buffer> {
  return (await encode(prepare(policy, agent, envelope, { returns }), policy.limits.bytes)).bytes;
}

/** A handler's error as the run's outcome. Its text may be content, so the report names only its kind and place. */
export function packError(session: Session, agent: string, run: string, error: unknown): Promise<Buffer> {
  const { policy, report } = session;
  const summary = `On ${run}, the handler of ${agent} threw ${describeThrown(error)}. Pass onError to connect() to see its text.`;
  report(new RelayError('handler.threw', summary, { cause: error }));

  // Scrubbed before it is cut, because half a card number is no longer recognised.
  const said = scrub(textOf(error), [], policy.prohibited).value;
  const message = said.slice(0, Math.min(LONGEST_ERROR, Math.floor(policy.limits.bytes / BYTES_PER_CHARACTER)));
  return packOutcome(session, agent, { kind: 'error', message });
}
