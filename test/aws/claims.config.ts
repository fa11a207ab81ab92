import { defineRelay } from 'sealed-handoff';
import { z } from 'zod';

export default defineRelay({
  name: 'claims',
  agents: {
    desk: { purpose: 'Open claims', starts: true },
    assessor: { purpose: 'Assess claims', can: ['pay'] },
    cashier: { purpose: 'Pay claims' },
  },
  routes: { desk: { assessor: { context: z.object({ step: z.string() }) } } },
  actions: { pay: { params: z.object({ cents: z.int() }), approval: 'none', performedBy: 'cashier' } },
  memory: { notes: { purpose: 'Past claims', write: ['assessor'], read: ['assessor'], ttl: '30d' } },
  stores: { photos: { purpose: 'Damage photos', write: ['desk'], read: ['assessor', 'cashier'] } },
  approvers: { supervisor: { purpose: 'Review repeats' } },
});
