// Deploys bin/app.ts to an emulator on this machine and runs the bank example: `npx tsx localstack/run.ts [port]`.
import { traceLines } from '../lib/cli/views/trace.js';
import { deploy } from '../test/aws/harness/deployment.js';
import { runBank } from './bank.js';

const port = Number(process.argv[2] ?? 4566);
const endpoint = `http://127.0.0.1:${port}`;
await fetch(endpoint).catch(() => {
  console.error(`Nothing answers at ${endpoint}. Start it: docker compose -f localstack/compose.yaml up --wait`);
  process.exit(1);
});

console.log(`Deploying to ${endpoint}`);
const deployment = await deploy(endpoint);
try {
  const { refund, transfer } = await runBank(deployment);
  for (const { trace } of [refund, transfer]) console.log(`\n${traceLines(trace).join('\n')}`);
  const refusals = await deployment.refusals();
  console.log(`\nOf ${deployment.requests.length} requests, IAM would refuse ${refusals.length}.`);
  for (const refusal of refusals) console.log(`  ${refusal}`);
  if (refusals.length > 0 || refund.result.status !== 'done') process.exitCode = 1;
} finally {
  await deployment.stop();
}
