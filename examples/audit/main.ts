import { randomUUID } from 'node:crypto';
import { connect } from 'sealed-handoff';
import { ingest, startAgents } from './agents.js';
import config, { type Audit } from './relay.config.js';

const [folder = '.'] = process.argv.slice(2);
const relay = await connect(config);
try {
  startAgents(relay);
  const chain = await ingest(relay, folder, randomUUID());
  const result = await chain.result();
  if (result.status !== 'done') throw new Error(`${chain.id} ended with ${result.code}: ${result.message}`);
  console.log((result.value as Audit).markdown);
  console.error(`\nchain ${chain.id}`);
} finally {
  await relay.close();
}
