import { connect } from 'sealed-handoff';
import { expect, it, onTestFinished } from 'vitest';
import config from '../../examples/bank/relay.config.js';
import { runStory } from '../../examples/bank/story.js';

it('reverses one fee despite a repeated ticket and a retry, and denies the transfer', async () => {
  const relay = await connect(config, { local: ':memory:', onError: () => {} });
  onTestFinished(() => relay.close());
  const { refund, transfer, credits } = await runStory(relay);

  expect(refund.submissions).toEqual([refund.trace.chain, refund.trace.chain]);
  expect(refund.trace.records).toContainEqual(expect.objectContaining({ by: 'triage', decision: 'retry' }));
  expect(refund.result).toEqual({ status: 'done', value: { reply: 'The fee is reversed.' } });
  expect(credits).toEqual([{ account: 'A100', cents: 3500 }]);
  expect(transfer.result).toMatchObject({ status: 'denied', code: 'scope.escalation' });
});
