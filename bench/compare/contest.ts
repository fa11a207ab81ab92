import { isolated } from '../isolate.js';
import type { Measured } from './chains.js';
import type { Load } from './drive.js';
import type { Entrant } from './entrants.js';

/** The toolkit counts a message in hand as a handler. Its gate is no handler, and gets as much room as ours. */
const HANDLERS_IN_BATCHES = { consumers: 4, batchSize: 8 };
const AMPLE = { consumers: 13, batchSize: 10 };

export const ENTRANTS = {
  plain: { workers: HANDLERS_IN_BATCHES, inlineBytes: 0 },
  governed: { workers: HANDLERS_IN_BATCHES, gate: AMPLE, inlineBytes: 0 },
  ours: { gates: 1 },
} as const satisfies Record<string, Entrant>;

/** Other fair ways to set up the governed peer. */
export const VARIANTS = {
  'Governed, with 32 messages in hand at its gate too': { ...ENTRANTS.governed, gate: HANDLERS_IN_BATCHES },
  'Governed, fetching 130 messages ahead of its handlers': { ...ENTRANTS.governed, workers: AMPLE },
  'Governed, fetching ahead, with payloads in the queue': { workers: AMPLE, gate: AMPLE, inlineBytes: 256 * 1024 },
} as const satisfies Record<string, Entrant>;

export type Round = Record<keyof typeof ENTRANTS, Measured>;

export interface Contest {
  small: Round;
  large: Round;
  idle: Round;
  /** Ours alone: 64 hops over 20 gates. */
  long: Measured;
  variants: { name: string; small: Measured; large: Measured }[];
}

/** Of several tries, the one with the median speed. */
async function typical(tries: number, entrant: Entrant, load: Load): Promise<Measured> {
  const runs: Measured[] = [];
  while (runs.length < tries) runs.push(await isolated('chains', entrant, load));
  return runs.sort((a, b) => a.hopsPerSecond - b.hopsPerSecond)[Math.floor(tries / 2)] as Measured;
}

export async function runContest(quick: boolean, announce: (step: string) => void): Promise<Contest> {
  const tries = quick ? 1 : 3;
  const small: Load = { bytes: 4096, hops: 8, chains: quick ? 256 : 384, atOnce: 256, warmUp: quick ? 64 : 128 };
  const large: Load = { bytes: 200 * 1024, hops: 8, chains: quick ? 64 : 128, atOnce: 128, warmUp: quick ? 16 : 32 };
  const idle: Load = { ...small, chains: quick ? 1 : 2, atOnce: 1, warmUp: 1 };
  const round = async (name: string, load: Load): Promise<Round> => {
    announce(name);
    return {
      plain: await typical(tries, ENTRANTS.plain, load),
      governed: await typical(tries, ENTRANTS.governed, load),
      ours: await typical(tries, ENTRANTS.ours, load),
    };
  };
  const rounds = {
    small: await round('4 KB under load', small),
    large: await round('200 KB under load', large),
    idle: await round('One chain at a time', idle),
  };
  announce('64 hops over 20 gates');
  const long = await isolated('chains', { gates: 20 }, { ...small, hops: 64, chains: quick ? 32 : 64, warmUp: 0 });
  const variants: Contest['variants'] = [];
  for (const [name, entrant] of quick ? [] : Object.entries(VARIANTS)) {
    announce(name);
    variants.push({ name, small: await typical(1, entrant, small), large: await typical(1, entrant, large) });
  }
  return { ...rounds, long, variants };
}
