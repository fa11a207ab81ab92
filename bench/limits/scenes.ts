import { defineRelay, type RelayDefinition } from '../../lib/index.js';

export const desk: RelayDefinition = defineRelay({
  name: 'desk',
  agents: {
    intake: { purpose: 'Open cases', starts: true },
    clerk: { purpose: 'Handle cases', can: ['credit'] },
    helper: { purpose: 'Help the clerk' },
    ledger: { purpose: 'Post credits' },
  },
  routes: {
    intake: { clerk: { context: { type: 'object', additionalProperties: true }, history: 'full' } },
    clerk: { helper: {} },
    helper: { helper: {} },
  },
  actions: {
    credit: { params: { type: 'object' }, rule: 'facts.rows[0].id == 0', approval: 'none', performedBy: 'ledger' },
  },
  limits: { runs: 10_000 },
});

export const times = <Item>(length: number, make: (at: number) => Item): Item[] =>
  Array.from({ length }, (_, at) => make(at));

/** About 95 bytes and 5 values each. */
export const rows = (count: number): object[] =>
  times(count, (id) => ({ id, name: `Customer ${id}`, note: 'The monthly fee was charged twice', open: true }));

export function peakMib(): number {
  return Math.round(process.resourceUsage().maxRSS / 1024);
}
