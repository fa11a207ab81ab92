import { randomUUID } from 'node:crypto';
import { connect, loadConfig } from 'sealed-handoff';

const relay = await connect(await loadConfig());
try {
  const chain = await relay.agent('desk').start('refunds', {
    requestId: randomUUID(),
    targets: ['order-7'],
    task: 'Refund the damaged item',
    context: { order: 'order-7', cents: 1800 },
  });
  console.log(JSON.stringify(await chain.result()));
} finally {
  await relay.close();
}
