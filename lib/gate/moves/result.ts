import { discloseMessage, discloseResult } from '../../disclosure/index.js';
import { isDenial } from '../../policy/denial.js';
import type { Policy } from '../../policy/policy.js';
import type { Result } from '../../wire/delivery.js';
import type { Envelope } from '../../wire/envelope.js';
import type { Ending } from '../../wire/state.js';

type Terms = Parameters<typeof discloseResult>[3];

/** For a route or action that has since left the policy. */
const STRICTEST: Terms = { declassify: [] };

const joined = (...parts: string[]): string => parts.filter(Boolean).join(': ');

/** What the owner of a branch is told of its end. `source` is the envelope that ended it, if that is still there. */
export function resultOf(
  policy: Policy,
  ending: Ending,
  source: Envelope | undefined,
  owner: string,
  terms: Terms = STRICTEST,
): Result {
  const { status, code = '', message = '' } = ending;
  const author = ending.source?.by ?? '';
  if (status === 'done') {
    // The work is done whatever became of its result, and a write must never be reported as failed for that.
    const without = (reason: string): Result => ({ status, value: undefined, withheld: [{ path: 'value', reason }] });
    if (source?.kind !== 'done' && source?.kind !== 'resolve') return without('missing');
    const disclosed = discloseResult(policy, author, owner, terms, source);
    if (isDenial(disclosed)) return without('contract');
    // A performer's report is never denied, so nothing has checked an artifact in it.
    const artifacts = source.kind === 'done' && !('performedBy' in terms) ? source.artifacts : undefined;
    return {
      status,
      value: disclosed.value,
      artifacts,
      withheld: disclosed.withheld.length > 0 ? disclosed.withheld : undefined,
    };
  }
  if (!source || !('message' in source)) return { status, code, message };
  const unrecordedCode = source.kind === 'fail' && source.code !== code ? source.code : '';
  const said = discloseMessage(policy, author, owner, terms.declassify, joined(unrecordedCode, source.message));
  const withheld = said.withheld.length > 0 ? said.withheld : undefined;
  return { status, code, message: joined(message, said.message), withheld };
}
