import { LONGEST_DELAY_MS } from '../backends/ports.js';
import type { ChainState } from '../chain/state.js';
import { RelayError } from '../errors.js';
import { keys } from '../wire/keys.js';
import type { Effect } from '../wire/record.js';
import type { OpenPermit, OpenRun } from '../wire/state.js';
import type { Arrival } from './arrival.js';
import type { Sources } from './gather.js';

type TickArrival = Extract<Arrival, { type: 'tick' }>;

const BEAT_MS = LONGEST_DELAY_MS;

/** Runs that have had no outcome for a whole beat. */
export function quietRuns({ work }: ChainState, now: number): (OpenRun | OpenPermit)[] {
  return [...work.values()].filter(
    (open): open is OpenRun | OpenPermit =>
      (open.type === 'run' || (open.type === 'permit' && !open.answered)) && now - open.since >= BEAT_MS,
  );
}

/** True after 1, 2, 4, 8… beats, so that a run whose workers are down does not flood its inbox. */
function isTimeToResend(ageMs: number): boolean {
  const beats = Math.floor(ageMs / BEAT_MS);
  return (beats & (beats - 1)) === 0;
}

/** What a tick does besides what has fallen due. It writes no record, so it leaves every sequence hint true. */
export async function onTick(
  { state, now, reader }: Sources,
  { tick, messageId, redelivered }: TickArrival,
): Promise<Effect[]> {
  if (tick.wake) return [{ type: 'deliver', run: tick.wake }];
  const { head, work } = state;
  const dues = [head?.ending ? undefined : head?.dueAt, ...[...work.values()].map(({ dueAt }) => dueAt)].filter(
    (at) => at !== undefined,
  );
  if (!head || dues.length === 0) return [];
  if (!tick.beat) {
    if (now >= tick.at) return [];
    // This gate's clock is behind the one that set the timer.
    if (!redelivered) return [{ type: 'timer', at: tick.at }];
    // Another gate's commit for this very message may still land, and only this message has its effects redone.
    throw new RelayError('queue.unavailable', `A timer of ${tick.chain} is not due on this clock. It will come again.`);
  }

  // Repeats, redrives and retried ticks each arm a beat. Were they all to go on, a chain's heartbeats would multiply.
  const beat = Math.floor((Math.max(now, tick.at) - head.startedAt) / BEAT_MS);
  if (!(await reader.objects.create(keys.heartbeat(tick.chain, beat), Buffer.from(messageId))).created) return [];
  const next = head.startedAt + (beat + 1) * BEAT_MS;
  return [
    { type: 'timer', at: next, beat: true },
    ...[...new Set(dues)].filter((at) => at <= next).map((at): Effect => ({ type: 'timer', at })),
    ...quietRuns(state, now)
      .filter(({ since }) => isTimeToResend(now - since))
      .map(({ id }): Effect => ({ type: 'deliver', run: id, resend: true })),
  ];
}
