import { strict as assert } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { connect, defineRelay } from '../../lib/index.js';
import { fail } from '../fail.js';
import type { Figure } from '../figure.js';
import { proseTexts } from '../prose.js';
import { scratchFolder } from '../scratch.js';

const MIB = 1024 * 1024;
const BYTES = 30 * MIB;

const config = defineRelay({
  name: 'large',
  agents: { intake: { purpose: 'Open cases', starts: true }, reader: { purpose: 'Read it all' } },
  routes: { intake: { reader: { context: z.object({ payload: z.unknown() }) } } },
});

const PAYLOADS = {
  prose: (): string => proseTexts(1, BYTES)[0] ?? '',
  'random bytes': (): Buffer => randomBytes(BYTES),
};

/** Sender, gate and recipient share this process, so its peak is that of all three. */
export async function measureEnvelope(kind: keyof typeof PAYLOADS): Promise<Figure[]> {
  const payload = PAYLOADS[kind]();
  const relay = await connect(config, { local: join(scratchFolder(), 'relay.db'), onError: fail });
  relay.agent('reader').work((run) => run.done((run.context.payload as typeof payload).length));
  const startedAt = performance.now();
  const chain = await relay.agent('intake').start('reader', { requestId: kind, context: { payload } });
  const result = await chain.result();
  const name = `A 30 MiB envelope of ${kind}`;
  assert(result.status === 'done' && Number(result.value) > 0.99 * payload.length);
  return [
    { name: `${name}, from start to result`, value: performance.now() - startedAt, unit: 'ms' },
    { name: `${name}, peak memory`, value: (process.resourceUsage().maxRSS * 1024) / MIB, unit: 'MiB' },
  ];
}
