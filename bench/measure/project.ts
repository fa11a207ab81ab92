import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deferred, inParallel } from '../../lib/concurrency.js';
import { connect, type Observation, type Relay } from '../../lib/index.js';
import { compile } from '../../lib/policy/compile.js';
import { proseTexts } from '../prose.js';
import { scratchFolder } from '../scratch.js';

const FATES = ['done', 'denied', 'held', 'unknown'] as const;
export type Fate = (typeof FATES)[number];

export interface Project {
  folder: string;
  relay: Relay;
  /** Takes a chain that has not been taken before, with the id of its last run or hold. */
  take(fate: Fate): { chain: string; work: string };
}

const context = { type: 'object', properties: { text: { type: 'string' } } };
const params = { type: 'object', properties: {} };
const SETTINGS = {
  name: 'desk',
  agents: {
    intake: { purpose: 'Open cases', starts: true },
    worker: { purpose: 'Work on a case', can: ['held', 'unknown'] },
    ledger: { purpose: 'Post credits' },
  },
  routes: { intake: { worker: { context } } },
  actions: {
    held: { params, approval: { by: ['reviewer'] }, performedBy: 'ledger' },
    unknown: { params, approval: 'none', performedBy: 'ledger' },
  },
  approvers: { reviewer: { purpose: 'Review credits' } },
};

const config = { policy: compile(SETTINGS) };

/** A user's folder with a config in TypeScript, and a store whose chains have met each fate in turn. */
export async function makeProject(chains: number): Promise<Project> {
  const folder = scratchFolder();
  const start = { targets: ['A100'], context: { text: proseTexts(1, 4096)[0] } };
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(process.cwd(), join(folder, 'node_modules', 'sealed-handoff'), 'junction');
  const files = {
    'relay.config.ts': `import { defineRelay } from 'sealed-handoff';\nexport default defineRelay(${JSON.stringify(SETTINGS)});`,
    'start.json': JSON.stringify(start),
    'handoff.json': JSON.stringify({ from: 'intake', to: 'worker', context: start.context }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  const met: Record<string, { chain: string; work: string }[]> = { done: [], denied: [], held: [], unknown: [] };
  const allMet = deferred();
  const observe = (seen: Observation): void => {
    if (seen.type !== 'record') return;
    const { chain, record } = seen;
    const work = record.hold?.id ?? record.turn?.id ?? '';
    const isUnknown = Object.values(record.changes.work ?? {}).some((open) => open?.type === 'permit' && open.unknown);
    const ended = record.changes.head?.ending?.status;
    met[record.decision === 'hold' ? 'held' : isUnknown ? 'unknown' : (ended ?? '')]?.push({ chain, work });
    if (Object.values(met).flat().length === chains) allMet.resolve();
  };
  const local = join(folder, '.sealed-handoff', 'desk.db');
  const filler = await connect(config, { local, observe, onError: () => {} });
  filler.agent('worker').work((run) => {
    if (run.task === 'done') return run.done('Finished', { confidence: 0.9 });
    return run.task === 'denied' ? run.handoff('ledger', {}) : run.act(run.task, { target: 'A100', params: {} });
  });
  filler.agent('ledger').perform('unknown', () => Promise.reject(new Error('The ledger did not answer.')));
  await inParallel(Array.from({ length: chains }), (_, index) =>
    filler.agent('intake').start('worker', { ...start, requestId: String(index), task: FATES[index % FATES.length] }),
  );
  await allMet.promise;
  await filler.close();

  const relay = await connect(config, { local });
  writeFileSync(join(folder, 'key.pem'), await relay.publicKey());
  const take: Project['take'] = (fate) => met[fate]?.pop() ?? { chain: '', work: '' };
  return { folder, relay, take };
}
