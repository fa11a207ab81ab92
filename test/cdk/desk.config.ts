import { defineRelay } from '../../lib/policy/define.js';

/** Has every kind of access in it. One name starts with another, and a segment has an agent's name. */
export default defineRelay({
  name: 'desk',
  agents: {
    intake: { purpose: 'Open cases', starts: true },
    'intake-2': { purpose: 'Prepare the remedy', can: ['credit'] },
    ledger: { purpose: 'Post credits' },
  },
  routes: { intake: { 'intake-2': {} } },
  actions: { credit: { params: { type: 'object' }, approval: { by: ['reviewer'] }, performedBy: 'ledger' } },
  approvers: { reviewer: { purpose: 'Review credits' } },
  memory: { intake: { purpose: 'Past cases', write: ['intake'], read: ['intake-2'], ttl: '90d' } },
  stores: {
    scans: { purpose: 'Letters', write: ['intake'], read: ['intake-2'] },
    drafts: { purpose: 'Replies', write: ['intake-2'], read: ['intake-2', 'ledger'] },
    archive: {
      purpose: 'Statements',
      bucket: 'example-archive',
      prefix: 'cases/',
      write: ['ledger'],
      read: ['intake'],
    },
  },
});
