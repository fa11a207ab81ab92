import { createPublicKey, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import bank from '../../examples/bank/relay.config.js';
import { keys } from '../../lib/wire/keys.js';
import { Seal } from '../../lib/wire/signature.js';
import { cli } from '../support/cli.js';
import { open } from '../support/relay.js';

export const SECRETS = ['customer-17', 'A100', 'charged me twice', 'looks like a mistake'];

/** The example's own file imports the built package, which a test cannot count on. */
export function savedConfig(folder: string, { policy }: { policy: object } = bank): string {
  const path = join(folder, 'relay.config.mjs');
  writeFileSync(path, `export default ${JSON.stringify({ policy })};`);
  return path;
}

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'sealed-handoff-evidence-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The bank example, as far as its approval. `finish` takes it to its end: 8 records in 7 log objects. */
export async function heldCase(options: object = {}) {
  const test = await open(bank, options);
  const context = { account: 'A100', cents: 3500, churn: 'medium' };
  test.script('triage', (run: any) => {
    run.remember('notes', 'last', 'Asked about a fee');
    return run.handoff('policy', { context, history: [{ kind: 'reasoning', content: 'It looks like a mistake' }] });
  });
  test.script('policy', (run: any) => run.handoff('action', { context: run.context }));
  test.script('action', (run: any) =>
    run.results
      ? run.done({ reply: 'Reversed' })
      : run.act('fee-reversal', { target: 'A100', params: { cents: 3500 } }),
  );
  test.relay.agent('ledger').perform('fee-reversal', () => {});
  const handle = await test.relay.agent('intake').start('triage', {
    requestId: randomUUID(),
    principal: 'customer-17',
    targets: ['A100'],
    facts: { ageDays: 2 },
    context: { complaint: 'You charged me twice' },
  });
  const { hold } = await test.until({ decision: 'hold' });
  const { objects, signer } = test.backend;
  const chain: string = handle.id;
  return {
    test,
    chain,
    objects,
    session: test.relay.session,
    rootKey: createPublicKey(await test.relay.publicKey()),
    /** What someone who has got at the relay's own key could sign with. */
    insider: await Seal.issue('bank', test.clock.now(), (message) => signer.sign(message)),
    async finish() {
      await test.relay.approver('reviewer').approve(hold.id);
      await handle.result();
      await test.settle();
    },
    /** Puts other bytes at a key, or none. */
    async replace(key: string, body?: string) {
      await objects.destroy(key);
      if (body !== undefined) await objects.create(key, Buffer.from(body));
    },
    logKey: (sequence: number) => keys.log(chain, sequence),
  };
}

export async function closedCase(options: object = {}) {
  const story = await heldCase(options);
  await story.finish();
  return story;
}

/** A case in a store on disk, with the command line pointed at it and the key saved. */
export async function caseOnDisk(start = closedCase, options: object = {}) {
  const folder = scratch();
  const path = (name: string) => join(folder, name);
  const story = await start({ ...options, local: path('relay.db') });
  const config = savedConfig(folder);
  const command = (...args: string[]) => cli([...args, '--config', config, '--local', path('relay.db')]);
  writeFileSync(path('relay.pem'), (await command('key')).stdout);
  return { ...story, path, command, key: path('relay.pem') };
}
