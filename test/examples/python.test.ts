import { cpSync } from 'node:fs';
import { expect, it } from 'vitest';
import { BIN, hasPython, inRepo, launch, NEEDS_PYTHON } from '../adapters/processes.js';
import { scratchFolder } from '../support/scratch-folder.js';

it('decides and pays a refund in Python', async ({ skip }) => {
  skip(!hasPython, NEEDS_PYTHON);
  const folder = scratchFolder();
  for (const file of ['agent.py', 'relay.config.yaml']) cpSync(inRepo(`examples/python/${file}`), `${folder}/${file}`);
  for (const agent of ['refunds', 'till']) launch(folder, [BIN, 'work', agent, '--', 'python3', 'agent.py']);
  const { stdout } = await launch(folder, [inRepo('examples/python/start.ts')]).ended;
  expect(stdout).toBe('{"status":"done","value":{"order":"order-7","paid":1800}}\n');
});
