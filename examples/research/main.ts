import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { connect } from 'sealed-handoff';
import { ask, startAgents } from './agents.js';
import config from './relay.config.js';

const [question, ...files] = process.argv.slice(2);
if (!question || files.length === 0) {
  console.error('Usage: npx tsx examples/research/main.ts "<question>" <file>...');
  process.exit(2);
}
const documents = await Promise.all(files.map(async (source) => ({ source, text: await readFile(source, 'utf8') })));

const relay = await connect(config);
try {
  startAgents(relay);
  const chain = await ask(relay, question, documents, randomUUID());
  const result = await chain.result();
  console.log(JSON.stringify(result, null, 2));
  console.error(`\nchain ${chain.id}`);
  if (result.status !== 'done') process.exitCode = 1;
} finally {
  await relay.close();
}
