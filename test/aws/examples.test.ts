import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import * as audit from '../../examples/audit/agents.js';
import auditConfig from '../../examples/audit/relay.config.js';
import * as research from '../../examples/research/agents.js';
import researchConfig from '../../examples/research/relay.config.js';
import { scratchFolder } from '../support/scratch-folder.js';
import { type Deployment, deployToMoto } from './harness/index.js';
import { connectRoles } from './harness/roles.js';

/** Stands in for one connection, while each agent uses its own role. */
async function underOwnRoles(deployment: Deployment, config: any): Promise<any> {
  const { as, close, errors } = await connectRoles(deployment, config);
  onTestFinished(close);
  return { agent: (name: string) => as(name).agent(name), errors };
}

describe('the audit example', async () => {
  const deployment = await deployToMoto('examples/audit/relay.config.ts');

  it('gives each chain its whole report, one of them over megabytes of source', async () => {
    const sizes = [120_000, ...Array.from({ length: 19 }, (_, n) => 300 + n)];
    const texts = sizes.map((lines) =>
      Array.from({ length: lines }, (_, n) => `export const größe${n} = ${n};\n`).join(''),
    );
    const root = scratchFolder(Object.fromEntries(texts.map((text, n) => [`${n}/file.ts`, text])));
    const relay = await underOwnRoles(deployment, auditConfig);
    audit.startAgents(relay);
    const results = await Promise.all(
      texts.map(async (_, n) => (await audit.ingest(relay, join(root, `${n}`), `${n}`)).result()),
    );

    expect(results).toMatchObject(
      texts.map((text, n) => ({
        status: 'done',
        value: { totals: { lines: sizes[n], bytes: Buffer.byteLength(text) } },
      })),
    );
    expect([relay.errors, await deployment.refusals()]).toEqual([[], []]);
  });
});

describe('the research example', async () => {
  const deployment = await deployToMoto('examples/research/relay.config.ts');

  it('fans out to its workers, and has the critic fill a gap from the history', async () => {
    const relay = await underOwnRoles(deployment, researchConfig);
    research.startAgents(relay);
    const documents = [
      { source: 'queues', text: 'A queue keeps messages for 14 days. Polling is cheap.' },
      { source: 'letters', text: 'A dead-letter queue keeps messages too.' },
      { source: 'keys', text: 'Rotation is yearly.' },
    ];
    const chain = await research.ask(
      relay,
      'Which queue keeps messages, and what is rotation pricing?',
      documents,
      'r',
    );

    expect(await chain.result()).toMatchObject({
      status: 'done',
      value: { quotations: documents.map(({ source }) => ({ source })) },
    });
    expect([relay.errors, await deployment.refusals()]).toEqual([[], []]);
  });
});
