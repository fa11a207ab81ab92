import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ingest, startAgents } from '../../examples/audit/agents.js';
import config from '../../examples/audit/relay.config.js';
import { open } from '../support/relay.js';
import { scratchFolder } from '../support/scratch-folder.js';

const code = (lines: number) => Array.from({ length: lines }, (_, n) => `export const größe${n} = ${n};\r\n`).join('');

async function auditor() {
  const test = await open(config);
  startAgents(test.relay);
  return { test, audit: async (folder: string): Promise<any> => (await ingest(test.relay, folder, folder)).result() };
}

it('completes 200 chains at once, each with a whole report of its own', async () => {
  const sources = Array.from({ length: 200 }, (_, n) => `${code(300 + n)}// TODO`);
  const root = scratchFolder(Object.fromEntries(sources.map((text, n) => [`${n}/src/file${n}.ts`, text])));
  const { test, audit } = await auditor();
  const results = await Promise.all(sources.map((_, n) => audit(join(root, `${n}`))));

  for (const [n, { status, value }] of results.entries()) {
    const totals = { files: 1, lines: 301 + n, bytes: Buffer.byteLength(sources[n]!) };
    expect({ status, ...value }).toMatchObject({ status: 'done', totals, findings: 1 });
    expect(value.markdown.split('\n').at(-1)).toBe(`    "src/file${n}.ts", line ${301 + n}`);
  }
  expect([test.errors, await test.denied()]).toEqual([[], []]);
});

it('carries megabytes of source, to the byte', async () => {
  const text = code(5000);
  const files = Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`${n}.ts`, text]));
  const { audit } = await auditor();
  const { value } = await audit(
    scratchFolder({ ...files, 'empty.py': '', 'node_modules/x.js': text, 'logo.png': text }),
  );

  expect(value.totals).toEqual({ files: 26, lines: 125_000, bytes: 25 * Buffer.byteLength(text) });
  expect(value.totals.bytes).toBeGreaterThan(3_000_000);
});

it('reports where a card number was, which no agent after ingest sees', async () => {
  const { audit } = await auditor();
  const { value } = await audit(scratchFolder({ 'pay.js': "pay();\ncharge('5555 5555 5555 4444');\n" }));

  expect(value.markdown).toContain('## Secret or card number in the source (1)\n\n    "pay.js", line 2');
});
