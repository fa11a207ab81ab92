import { randomUUID } from 'node:crypto';
import { connect } from 'sealed-handoff';
import { intake, support } from './agents.js';
import config from './relay.config.js';

async function main(): Promise<void> {
  // The embedded store in .sealed-handoff/, unless SEALED_HANDOFF_CONNECTION names a deployed relay.
  const relay = await connect(config);
  try {
    support(relay);
    const chain = await intake(relay, randomUUID(), 'Why was 4242 4242 4242 4242 declined?', 'customer@example.com');
    console.log(await chain.result());
    console.log(`See what happened: npx sealed-handoff trace ${chain.id}`);
  } finally {
    await relay.close();
  }
}

void main();
