// Run by small-heap.test.ts under a small heap. Prints what became of each input.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineRelay } from 'sealed-handoff';
import { testRelay } from 'sealed-handoff/testing';
import { sha256 } from '../../lib/wire/digest.js';
import { keys } from '../../lib/wire/keys.js';

const test: any = await testRelay(
  defineRelay({
    name: 'desk',
    agents: {
      intake: { purpose: 'Open cases', starts: true },
      clerk: { purpose: 'Handle cases', can: ['credit'] },
      ledger: { purpose: 'Post credits' },
    },
    routes: { intake: { clerk: { context: { type: 'object', properties: { code: { pattern: '^(?=a)(a+)+$' } } } } } },
    actions: { credit: { params: { type: 'object' }, approval: 'none', performedBy: 'ledger' } },
  }),
);
const { objects, queues } = test.backend;
const seen: Record<string, string> = {};

async function attempt(name: string, options: () => object, outcome?: () => Buffer) {
  // Says which input it was, should the heap run out.
  console.error(name);
  let code: string;
  try {
    const chain = await test.relay.agent('intake').start('clerk', { requestId: name, targets: ['A'], ...options() });
    await test.settle();
    if (outcome) {
      const [key, bytes] = [keys.outcome('clerk', `${chain.id}.1`), outcome()];
      const ref = { key, version: (await objects.create(key, bytes)).version, sha256: sha256(bytes) };
      const body = JSON.stringify({ v: 1, type: 'envelope', ref, sequence: 0 });
      await queues.send('outbox/clerk', [{ body, group: chain.id, dedupe: chain.id }]);
      await test.settle();
    }
    code = test.records.findLast((record: any) => record.chain === chain.id).reason.code;
  } catch (error: any) {
    code = `SDK ${error.code}`;
  }
  seen[name] = code;
}

const folder = process.argv[2]!;
const bytesOf = (name: string) => () => readFileSync(join(folder, name));
for (const name of readdirSync(folder)) if (name !== 'act') await attempt(name, () => ({}), bytesOf(name));

const numbers = (length: number) => Array.from({ length }, (_, at) => at);
const costlyRules = {
  'loops in loops': 'facts.l.all(a, facts.l.all(b, facts.l.all(c, a + b + c >= 0)))',
  'a text that doubles': `["xx"]${'.map(a, a + a)'.repeat(40)}[0].contains("y")`,
  'a list that doubles': `size([facts.l]${'.map(a, a + a)'.repeat(40)}[0]) > 0`,
  'a tree that doubles': `[[1]]${'.map(a, [a, a])'.repeat(25)} == [[1]]${'.map(a, [a, a])'.repeat(25)}`,
  'errors in loops': 'facts.l.exists(a, facts.l.exists(b, a.missing))',
  'a long search': 'facts.text.lastIndexOf(facts.text.substring(500000) + "b") < 0',
};
for (const [name, rule] of Object.entries(costlyRules)) {
  const constraints = [{ id: 'costly', text: 'Costly', action: 'credit', rule }];
  await attempt(name, () => ({ facts: { l: numbers(1200), text: 'a'.repeat(1e6) }, constraints }), bytesOf('act'));
}

const given: Record<string, () => object> = {
  'a backtracking pattern': () => ({ context: { code: `${'a'.repeat(100_000)}b` } }),
  'too many bytes': () => ({ context: { file: Buffer.alloc(33 * 2 ** 20) } }),
  'too many values': () => ({ context: { rows: Array(8_000_000).fill(0) } }),
  'too many parts': () => ({ context: { rows: Array(500_000).fill(-0) } }),
  'one row many times': () => ({ context: { rows: Array(1e6).fill(numbers(1e3)) } }),
  'one text many times': () => ({ context: { rows: Array(1e5).fill('word '.repeat(2000)) } }),
  'too deep': () => ({ context: numbers(1e5).reduce((inner: object) => ({ inner }), {}) }),
  'too many steps': () => ({ history: Array(10_001).fill({ kind: 'note' }) }),
};
for (const [name, options] of Object.entries(given)) await attempt(name, options);

await test.close();
console.log(JSON.stringify({ seen, errors: test.errors.map(String) }));
