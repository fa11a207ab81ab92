import { connect } from 'sealed-handoff';
import config from './relay.config.js';

declare const bank: { reverse(account: string, params: { cents: number }, key: string): Promise<string> };

const relay = await connect(config); // { local: ':memory:' | path } picks the embedded store

relay.agent('triage').work(
  async (run) => {
    // run: id, chain, parent, from, attempt, principal, facts, task, context, scope, targets, constraints, artifacts,
    //      withheld, rejections, results, signal, brief(), history(), recall(segment), remember(segment, key, value)
    return run.handoff('policy', {
      task: 'Is the fee reversible?',
      context: { account: 'A100', churn: 'medium' }, // typed by the route
      history: [{ kind: 'reasoning', content: '…' }], // this run's own steps only; content is any value
      constraints: [{ id: 'cap', text: 'At most $40', action: 'fee-reversal', rule: 'params.cents <= 4000' }],
    });
  },
  { concurrency: 32 },
);

relay.agent('action').work(async (run) => {
  if (!run.results) return run.act('fee-reversal', { target: 'A100', params: { cents: 3500 } });
  const [reversal] = run.results;
  return reversal.status === 'done' ? run.done(reversal.value) : run.fail(reversal.code);
});

relay
  .agent('ledger')
  .perform('fee-reversal', (permit) => bank.reverse(permit.target, permit.params, permit.idempotencyKey));

const chain = await relay.agent('intake').start('triage', {
  requestId: 'ticket-456',
  principal: 'customer-17',
  targets: ['A100'],
  facts: { ageDays: 2 },
  task: 'Handle the complaint',
  context: { complaint: '…' },
});
const [waiting] = await relay.approver('reviewer').pending(); // each has an id
await relay.approver('reviewer').approve(waiting.id); // or reject(id, reason)
await chain.result(); // { status: 'done', value } | { status: 'denied' | 'failed' | 'canceled', code, message }
await relay.trace(chain.id); // JSON-serialisable; needs the operator grant
await relay.close();
