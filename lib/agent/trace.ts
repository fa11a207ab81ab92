import { emptyTip } from '../chain/log.js';
import { type Trace, traceOf } from '../chain/trace.js';
import { RelayError } from '../errors.js';
import { starterOf } from '../wire/ids.js';
import { keys } from '../wire/keys.js';
import type { Session } from './session.js';

export async function readTrace(session: Session, chain: string): Promise<Trace> {
  const log = await session.log();
  const records = await log.records(await log.latest(emptyTip(chain)));
  // A start that the gate has yet to see is a chain too.
  if (records.length > 0 || (await session.backend.objects.get(keys.envelope(starterOf(chain), chain, 0)))) {
    return traceOf(chain, records);
  }
  throw new RelayError(
    'chain.unknown',
    `There is no chain ${chain} here. Check the id, and which store or stack you are connected to.`,
  );
}
