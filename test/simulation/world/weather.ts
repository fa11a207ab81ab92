import { Dice } from './dice.js';
import { HOUR, MINUTE, SECOND } from './timeline.js';

/**
 * What can befall one request. `lost`: it took effect, and the caller hears of a failure. `late`: the caller hears of a
 * failure, and it takes effect afterwards. `retried`: it takes effect twice, as when an SDK tries again by itself.
 */
export const MISHAPS = [
  'throttled',
  'lost',
  'late',
  'retried',
  'slow',
  'freeze',
  'crash-before',
  'crash-after',
] as const;
export type Mishap = (typeof MISHAPS)[number];

/** What can befall one entry of a batch. */
const ENTRY_MISHAPS = ['entry-failed', 'duplicated', 'delayed'] as const;
export type EntryMishap = (typeof ENTRY_MISHAPS)[number];

export interface Outage {
  /** It begins with this request, and so in the middle of something. */
  step: number;
  ms: number;
  /** Tested against `<process> <operation> <key or queue>`. */
  of: RegExp;
}

export interface Weather {
  rates: Partial<Record<Mishap | EntryMishap, number>>;
  /** How long the rates apply. */
  ms: number;
  outages: Outage[];
  /** The most that a process's clock is off, either way. */
  skewMs: number;
  /** One mishap at one request. */
  single?: { step: number; mishap: Mishap };
}

export const FAIR: Weather = { rates: {}, ms: 0, outages: [], skewMs: 0 };

const OUTAGES = [
  /./,
  / (create|get|list|remove|purge|destroy) /,
  / (send|receive|delete|lease) /,
  / (create|sign) /,
  / send /,
  / send inbox/,
  / send outbox/,
  / send timers/,
  / (delete|lease) /,
  / create chains/,
  / create (receipts|index|holds|memory)/,
  /^gate/,
  /^gate\S* (create|get|list) /,
  /^ledger\S* (create|send) (envelopes|outbox)/,
];

/** Each seed leaves some kinds of trouble out, so that the others are not drowned. */
export function weatherOf(seed: number, steps: number): Weather {
  const dice = new Dice(seed, 'weather');
  const rates = [...MISHAPS, ...ENTRY_MISHAPS]
    .filter(() => dice.chance(0.5))
    .map((kind) => [kind, dice.spread(3, 60) / 1000]);
  const outage = (): Outage => ({
    step: dice.between(1, steps),
    // Past the deduplication window, and sometimes past the last receive.
    ms: dice.chance(0.2) ? dice.between(HOUR, 2 * HOUR) : dice.spread(20 * SECOND, 30 * MINUTE),
    of: dice.pick(OUTAGES),
  });
  return {
    rates: Object.fromEntries(rates),
    ms: dice.spread(MINUTE, 30 * MINUTE),
    outages: Array.from({ length: dice.pick([0, 0, 1, 1, 2]) }, outage),
    skewMs: dice.pick([0, 2 * SECOND, 4 * MINUTE]),
  };
}
