import fc from 'fast-check';
import { expect, it } from 'vitest';
import { nextCheckpoint } from '../../lib/chain/checkpoint.js';
import { fold, NO_STATE } from '../../lib/chain/state.js';

/** The checkpoint and the true state after each commit. */
function commit(patches: any[]) {
  const log: any[] = [];
  for (const [sequence, patch] of patches.entries()) {
    const state = fold(log.at(-1)?.state ?? NO_STATE, patch);
    log.push({ sequence, state, checkpoint: nextCheckpoint(log.at(-1), [patch], state) });
  }
  return log;
}

const slots = (ids: number[], row) => ({ slots: Object.fromEntries(ids.map((id) => [`slot-${id}`, row])) });
const upTo = (length) => Array.from({ length }, (_, index) => index);

it('restores any state from two log objects at most', () => {
  const row = fc.constantFrom(null, { status: 'done' }, { status: 'failed' });
  const patch = fc.tuple(fc.array(fc.nat(80), { maxLength: 6 }), row).map(([ids, value]) => slots(ids, value));
  const property = fc.property(fc.array(patch, { minLength: 10, maxLength: 40 }), (patches) => {
    const log = commit([slots(upTo(50), { status: 'done' }), ...patches]);
    for (const { state, checkpoint } of log) {
      const base = log[checkpoint.base]?.checkpoint ?? { patch: {} };
      expect(base.base).toBeUndefined();
      expect([base.patch, checkpoint.patch].reduce(fold, NO_STATE)).toEqual(state);
    }
  });
  fc.assert(property, { seed: 20270102, numRuns: 30 });
});

it('writes under a tenth of the rows that whole states would, as 1,000 slots fill one by one', () => {
  const log = commit([
    slots(upTo(1000), { status: 'failed' }),
    ...upTo(1000).map((id) => slots([id], { status: 'done' })),
  ]);
  const rows = log.reduce((sum, { checkpoint }) => sum + Object.keys(checkpoint.patch.slots).length, 0);
  expect(rows).toBeLessThan((1000 * 1000) / 10);
});
