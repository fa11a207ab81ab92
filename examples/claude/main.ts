import { setTimeout as wait } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import { connect, type Result } from 'sealed-handoff';
import config from '../bank/relay.config.js';
import { startAgents } from './agents.js';

if (!process.env.ANTHROPIC_API_KEY) {
  console.error('This example calls Claude, and ANTHROPIC_API_KEY is not set. examples/bank needs no key.');
  process.exit(1);
}

const relay = await connect(config, {
  local: ':memory:',
  onError: (error) => console.error(String(error instanceof Error && error.cause ? error.cause : error)),
  observe: (seen) => {
    if (seen.type !== 'record') return;
    const { by, kind, decision, reason } = seen.record;
    console.log(`${by}: ${kind} → ${decision}${reason ? ` (${reason.code})` : ''}`);
  },
});

/** Stands in for the person who would read each request, until the chain ends. */
async function approveUntil(ended: Promise<Result>): Promise<Result> {
  const reviewer = relay.approver('reviewer');
  for (;;) {
    const result = await Promise.race([ended, wait(100)]);
    if (result) return result;
    for (const { id } of await reviewer.pending()) await reviewer.approve(id);
  }
}

try {
  startAgents(relay, new Anthropic());
  const chain = await relay.agent('intake').start('triage', {
    requestId: 'ticket-456',
    principal: 'customer-17',
    targets: ['A100'],
    facts: { ageDays: 2 },
    task: 'Handle the complaint',
    context: { complaint: 'I was charged an overdraft fee on A100, though my salary arrived that morning.' },
  });
  const result = await approveUntil(chain.result());
  console.log(JSON.stringify(result));
  if (result.status !== 'done') process.exitCode = 1;
} finally {
  await relay.close();
}
