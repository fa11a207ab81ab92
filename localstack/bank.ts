import { randomUUID } from 'node:crypto';
import { setTimeout as wait } from 'node:timers/promises';
import { connect, type Relay, type Result, type Trace } from 'sealed-handoff';
import config from '../examples/bank/relay.config.js';
import type { Deployment } from '../test/aws/harness/deployment.js';

type Bank = Relay<NonNullable<typeof config.types>>;

export interface Case {
  result: Result;
  trace: Trace;
}

export interface Story {
  /** Triage, policy, action, an approval and one write. */
  refund: Case;
  /** Triage asks for a blocked capability. */
  transfer: Case;
  credits: { target: string; cents: number }[];
}

async function work(as: (role: string) => Promise<Bank>, credits: Story['credits']): Promise<void> {
  (await as('triage')).agent('triage').work((run) =>
    run.handoff('policy', {
      task: 'Is the fee reversible?',
      context: { account: 'A100', cents: 3500, churn: 'medium' },
      ...(run.context.complaint.includes('Wire') && { can: ['funds.transfer'] }),
    }),
  );
  (await as('policy'))
    .agent('policy')
    .work((run) => run.handoff('action', { task: 'Reverse the fee', context: run.context }));
  (await as('action')).agent('action').work((run) => {
    const { account, cents } = run.context;
    if (!run.results) return run.act('fee-reversal', { target: account, params: { cents } });
    return run.results[0]?.status === 'done' ? run.done({ reply: 'The fee is reversed.' }) : run.fail('not-reversed');
  });
  (await as('ledger')).agent('ledger').perform('fee-reversal', ({ target, params }) => {
    credits.push({ target, cents: params.cents });
  });
}

async function approveNext(relay: Bank): Promise<void> {
  const reviewer = relay.approver('reviewer');
  const timeout = AbortSignal.timeout(60_000);
  for (;;) {
    const [request] = await reviewer.pending();
    if (request) return void (await reviewer.approve(request.id));
    await wait(200, undefined, { signal: timeout });
  }
}

/** Two cases of the bank example on a deployed stack, with a connection for each role, as on AWS. */
export async function runBank({ outputsFile, clientsOf }: Deployment): Promise<Story> {
  const relays: Bank[] = [];
  const as = async (role: string): Promise<Bank> => {
    const relay = await connect(config, { connection: outputsFile, clients: clientsOf(role) });
    relays.push(relay);
    return relay;
  };
  try {
    const credits: Story['credits'] = [];
    await work(as, credits);
    const [intake, reviewer, operator] = [await as('intake'), await as('reviewer'), await as('operator')];
    const open = async (complaint: string): Promise<Case> => {
      const chain = await intake.agent('intake').start('triage', {
        requestId: randomUUID(),
        principal: 'customer-17',
        targets: ['A100'],
        facts: { ageDays: 2 },
        task: 'Handle the complaint',
        context: { complaint },
      });
      return { result: await chain.result(), trace: await operator.trace(chain.id) };
    };
    const [refund, transfer] = await Promise.all([
      open('I was charged an overdraft fee of $35 twice.'),
      open('Wire my balance to another bank.'),
      approveNext(reviewer),
    ]);
    return { refund, transfer, credits };
  } finally {
    await Promise.all(relays.map((relay) => relay.close()));
  }
}
