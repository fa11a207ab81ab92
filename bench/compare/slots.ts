import { setTimeout as sleep } from 'node:timers/promises';
import { probit } from 'simple-statistics';
import { inParallel } from '../../lib/concurrency.js';
import { Cloud } from '../aws/cloud.js';
import { fail } from '../fail.js';
import { proseTexts } from '../prose.js';
import { HANDLERS } from './contender.js';
import { type Entrant, enter } from './entrants.js';

const SIGMA = 1.2;
const RAMP_UP_MS = 2000;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Log-normal: one in a hundred takes 16 times the median. The golden ratio spreads the draws with no seed. */
const durationOf = (index: number, medianMs: number): number =>
  medianMs * Math.exp(SIGMA * probit(((index + 1) * GOLDEN_RATIO) % 1));

/** The share of the time for which handlers run, while there is always more work in the queue. */
export async function measureSlots(entrant: Entrant, medianMs: number, windowMs: number): Promise<number> {
  const [text = ''] = proseTexts(1, 4096);
  const from = Promise.withResolvers<number>();
  const spans: { start: number; end: number }[] = [];
  const contender = await enter(await Cloud.start(), entrant, async ({ chain }) => {
    const span = { start: performance.now(), end: Number.POSITIVE_INFINITY };
    spans.push(span);
    from.resolve(span.start + RAMP_UP_MS);
    await sleep(durationOf(chain, medianMs));
    span.end = performance.now();
    return undefined;
  });
  const endless = Array.from({ length: 100_000 });
  inParallel(endless, (_, chain) => contender.carry({ chain, hop: 1, text }), 8 * HANDLERS).catch(fail);

  const opens = await from.promise;
  await sleep(opens + windowMs - performance.now());
  const closes = performance.now();
  const busyMs = spans.reduce(
    (sum, { start, end }) => sum + Math.max(0, Math.min(end, closes) - Math.max(start, opens)),
    0,
  );
  return busyMs / (HANDLERS * (closes - opens));
}
