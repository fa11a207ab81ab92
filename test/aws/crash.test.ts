import { fileURLToPath } from 'node:url';
import { connect } from 'sealed-handoff';
import { expect, it, onTestFinished } from 'vitest';
import desk from '../crash/desk.js';
import { endure } from '../crash/ordeal.js';
import { scratchFolder } from '../support/scratch-folder.js';
import { deployToMoto } from './harness/index.js';

const deployment = await deployToMoto(fileURLToPath(new URL('../crash/desk.ts', import.meta.url)));
const { connection, clientsOf, environmentOf } = deployment;

async function connectAs(role: string) {
  const relay = await connect(desk, { connection, clients: clientsOf(role) });
  onTestFinished(() => relay.close());
  return relay;
}

// The gates that are killed are pollers. The deployed Lambda bundle competes with them for the same queues.
it('loses no chain and doubles no write while workers and gates are killed', { timeout: 900_000 }, async () => {
  const [operator, starter] = [await connectAs('operator'), await connectAs('intake')];
  const summary = await endure({
    folder: scratchFolder(),
    chains: 40,
    killEveryMs: 1000,
    operator,
    starter,
    environmentOf,
  });
  console.log(summary);
  expect(Object.keys(summary.kills).length).toBeGreaterThan(1);
});
