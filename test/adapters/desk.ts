const object = (properties: Record<string, object>, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];

/** Plain JSON, so that other processes can load it from a file. `model` is the agent under test. */
export const desk = {
  name: 'desk',
  agents: {
    intake: { purpose: 'Open cases', starts: true },
    earlier: { purpose: 'Read the complaint' },
    model: { purpose: 'Decide', can: ['refund', 'note.add'], sees: ['risk'] },
    next: { purpose: 'Follow up' },
    other: { purpose: 'Handle the rest' },
    ledger: { purpose: 'Pay' },
  },
  routes: {
    intake: { model: { context: object({ complaint: string }), returns: object({ reply: string }) }, earlier: {} },
    earlier: { model: { history: 'full' } },
    model: {
      next: {
        context: object({ account: string, churn: { ...string, labels: ['risk'] } }, ['account']),
        grounded: ['account'],
        history: 'full',
        declassify: ['risk'],
      },
      other: { task: 'Take over' },
    },
  },
  actions: {
    refund: { params: object({ cents: integer }), approval: 'none', performedBy: 'ledger' },
  },
  limits: { backoff: '1ms' },
};

export const request = {
  requestId: 'r',
  targets: ['A100', 'A200'],
  task: 'Handle it',
  context: { complaint: 'A wrong fee, reference ZX-4471' },
};
