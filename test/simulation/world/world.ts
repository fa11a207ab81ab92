import { Broker } from './broker.js';
import { Bucket } from './bucket.js';
import { Dice } from './dice.js';
import { EPOCH, Timeline } from './timeline.js';
import { type EntryMishap, MISHAPS, type Mishap, type Weather } from './weather.js';

/** Everything outside the relay's processes: time, the stores and the trouble between them. */
export class World {
  readonly time = new Timeline();
  readonly broker = new Broker(this.time);
  readonly bucket: Bucket;
  readonly dice: Dice;
  readonly journal: string[] = [];
  /** How often each thing happened. */
  readonly tally: Record<string, number> = {};
  readonly violations: string[] = [];
  /** What the relay's processes reported or threw. */
  readonly errors: unknown[] = [];
  /** The keys of requests that took effect after their sender had heard of a failure, or had died. */
  readonly landedLate = new Set<string>();
  /** Requests so far, not counting empty polls. */
  steps = 0;
  /** From then on nothing misbehaves. */
  calmAt: number;
  private readonly cues = new Map<number, (() => void)[]>();
  private readonly outages: { of: RegExp; until: number }[] = [];

  constructor(
    readonly seed: number,
    readonly weather: Weather,
    unconditional?: RegExp,
  ) {
    this.bucket = new Bucket(unconditional);
    this.dice = new Dice(seed, 'world');
    this.calmAt = EPOCH + weather.ms;
    for (const { step, ms, of } of weather.outages) {
      this.atStep(step, () => {
        this.outages.push({ of, until: this.time.now() + ms });
        this.calmAt = Math.max(this.calmAt, this.time.now() + ms);
        this.note('outage', `${of} for ${ms} ms`);
      });
    }
  }

  atStep(step: number, action: () => void): void {
    this.cues.set(step, [...(this.cues.get(step) ?? []), action]);
  }

  note(kind: string, detail: string): void {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
    this.journal.push(`${this.time.now() - EPOCH} #${this.steps} ${kind} ${detail}`);
  }

  demand(holds: unknown, promise: string, detail: string): void {
    if (!holds) this.violations.push(`${promise}: ${detail}`);
  }

  isOut(request: string): boolean {
    return this.outages.some(({ of, until }) => this.time.now() < until && of.test(request));
  }

  strikes(kind: Mishap | EntryMishap): boolean {
    const { rates, ms } = this.weather;
    return this.time.now() < EPOCH + ms && this.dice.chance(rates[kind] ?? 0);
  }

  /** Counts a request, and decides its fate. */
  step(request: string): Mishap | undefined {
    for (const action of this.cues.get(++this.steps) ?? []) action();
    const { single } = this.weather;
    const drawn = single?.step === this.steps ? single.mishap : MISHAPS.find((kind) => this.strikes(kind));
    const mishap = this.isOut(request) ? 'throttled' : drawn;
    this.note(mishap ?? 'request', request);
    return mishap;
  }
}
