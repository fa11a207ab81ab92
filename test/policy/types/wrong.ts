// Each line under an "error" comment must fail to compile, with a message that holds the comment's text.
import { connect, defineRelay } from 'sealed-handoff';
import { z } from 'zod';
import config from './relay.config.js';

const relay = await connect(config);
const start = { requestId: 'r', context: { complaint: 'A fee' } };

// error: "triage"
relay.agent('traige');
// error: "reviewer"
relay.approver('reviwer');
// error: "triage"
relay.agent('intake').start('policy', start);
// error: requestId
relay.agent('intake').start('triage', { context: start.context });
// error: "fee-reversal"
relay.agent('ledger').perform('fee-reversl', () => {});
// error: no action has performedBy: 'triage'
relay.agent('triage').perform('fee-reversal', () => {});
// error: Outcome
relay.agent('triage').work(() => {});

relay.agent('triage').work((run) => {
  // error: Did you mean 'complaint'
  run.context.complain;
  // error: "notes"
  run.remember('note', 'key', 1);
  // error: "policy"
  run.handoff('action', { context: { account: 'A100', churn: 'low' } });
  // error: 'churn' is missing
  run.handoff('policy', { context: { account: 'A100' } });
  // error: 'number' is not assignable to type 'string'
  run.handoff('policy', { context: { account: 100, churn: 'low' } });
  // error: 'tier' does not exist
  run.handoff('policy', { context: { account: 'A100', churn: 'low', tier: 1 } });
  // error: "fee-reversal"
  run.act('refund', { target: 'A100', params: { cents: 1 } });
  // error: 'string' is not assignable to type 'number'
  return run.act('fee-reversal', { target: 'A100', params: { cents: '1' } });
});

const agents = { a: { purpose: 'A', starts: true }, b: { purpose: 'B' } } as const;
const base = { name: 'desk', agents, routes: { a: { b: {} } }, approvers: { boss: { purpose: 'Approve' } } } as const;
const action = { params: z.object({}), approval: 'none', performedBy: 'b' } as const;

// error: c is not an agent
defineRelay({ ...base, routes: { a: { b: {}, c: {} } } });
// error: c is not an agent
defineRelay({ ...base, routes: { c: { b: {} } } });
// error: "a" | "b"
defineRelay({ ...base, actions: { pay: { ...action, performedBy: 'c' } } });
// error: "boss"
defineRelay({ ...base, actions: { pay: { ...action, approval: { by: ['bos'] } } } });
// error: 'approval' is missing
defineRelay({ ...base, actions: { pay: { params: z.object({}), performedBy: 'b' } } });
// error: "a" | "b"
defineRelay({ ...base, memory: { notes: { purpose: 'N', write: ['c'], read: ['b'], ttl: '1d' } } });
// error: "on-demand"
defineRelay({ ...base, routes: { a: { b: { history: 'all' } } } });
// error: histroy is an unknown key
defineRelay({ ...base, routes: { a: { b: { task: 'T', histroy: 'full' } } } });
// error: blokced is an unknown key
defineRelay({ ...base, blokced: ['sql'] });
