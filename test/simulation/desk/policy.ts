import { defineRelay } from 'sealed-handoff';
import { z } from 'zod';

export const APPROVAL_FROM_CENTS = 3000;
export const APPROVERS = ['reviewer', 'auditor'];
export const THINKERS = ['triage', 'analyst', 'clerk'];
export const ACTIONS = ['credit', 'wire'];

const context = z.object({ note: z.string(), risk: z.string().meta({ labels: ['risk'] }) });
const open = z.object({ note: z.string() });
const params = z.object({ cents: z.int().positive() });
const when = `params.cents >= ${APPROVAL_FROM_CENTS}`;

/** The clerk never sees `risk`. The strict policy takes away a route and an action, and asks for a second approver. */
function desk(strict: boolean) {
  const approval = { by: APPROVERS, count: strict ? 2 : 1, within: '20m', when } as const;
  const action = { params, approval, performedBy: 'ledger', deadline: '10m', returns: open } as const;
  return defineRelay({
    name: 'desk',
    agents: {
      intake: { purpose: 'Open cases', starts: true, sees: ['risk'] },
      triage: { purpose: 'Sort cases', can: ACTIONS, sees: ['risk'] },
      analyst: { purpose: 'Look into cases', can: ACTIONS, sees: ['risk'] },
      clerk: { purpose: 'Do the paperwork', can: strict ? ['credit'] : ACTIONS },
      ledger: { purpose: 'Move money' },
    },
    routes: {
      intake: { triage: { context } },
      triage: {
        analyst: { context, history: 'on-demand' },
        clerk: { context, returns: open, confidence: 0.5 },
      },
      analyst: strict ? {} : { clerk: { context, returns: open, deadline: '25m' } },
    },
    actions: { credit: { ...action, idempotent: true }, wire: action },
    memory: { notes: { purpose: 'Past cases', write: ['triage'], read: ['triage', 'analyst'], ttl: '30d' } },
    approvers: { reviewer: { purpose: 'Review' }, auditor: { purpose: 'Audit' } },
    limits: { attempts: 3, backoff: '2s', lifetime: '48h' },
  } as any);
}

export const USUAL = desk(false);
export const STRICT = desk(true);
