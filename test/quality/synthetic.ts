import type { Observed, Outcome } from '../../lib/quality/observe.js';

/** Park and Miller's generator, which is three lines in any language. */
export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export const outcome = (fields: Partial<Outcome> = {}): Outcome => ({
  agent: 'triage',
  routes: [],
  choices: ['done'],
  decision: 'allow',
  repaired: false,
  ...fields,
});

export function chains(count: number, outcomesOf: (index: number) => Outcome[]): Observed[] {
  return Array.from({ length: count }, (_, startedAt) => ({ startedAt, outcomes: outcomesOf(startedAt), visits: [] }));
}
