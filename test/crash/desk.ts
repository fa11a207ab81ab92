import { defineRelay } from 'sealed-handoff';
import { z } from 'zod';

const context = z.object({ ticket: z.int() });
const action = { params: context, approval: 'none', performedBy: 'ledger' } as const;

/** intake → triage → clerk, who asks for two writes. Only `credit` may be tried again. */
export default defineRelay({
  name: 'desk',
  agents: {
    intake: { purpose: 'Open cases', starts: true },
    triage: { purpose: 'Sort cases', can: ['credit', 'wire'] },
    clerk: { purpose: 'Settle cases', can: ['credit', 'wire'] },
    ledger: { purpose: 'Move money' },
  },
  routes: { intake: { triage: { context } }, triage: { clerk: { context } } },
  actions: { credit: { ...action, idempotent: true }, wire: action },
});
