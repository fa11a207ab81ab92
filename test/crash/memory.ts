// tsx --expose-gc test/crash/memory.ts [handoffs]
import '../support/offline.js';
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, defineRelay } from 'sealed-handoff';
import { z } from 'zod';
import { inParallel } from '../../lib/concurrency.js';

const HANDOFFS = Number(process.argv[2] ?? 50_000);
const PER_CHAIN = 10;
const ROUNDS = 10;
const MEGABYTE = 2 ** 20;
/** Over the second half, by when the gate's caches are full. At 50,000, the first is 84 bytes a handoff. */
const MOST_GROWTH_MB = { heap: 2, resident: 30 };

const context = z.object({ left: z.int(), text: z.string() });
const config = defineRelay({
  name: 'rally',
  agents: { umpire: { purpose: 'Serve', starts: true }, ping: { purpose: 'Return' }, pong: { purpose: 'Return' } },
  routes: { umpire: { ping: { context } }, ping: { pong: { context } }, pong: { ping: { context } } },
});

const folder = mkdtempSync(join(tmpdir(), 'sealed-handoff-memory-'));
const relay: any = await connect(config, { local: join(folder, 'rally.db') });
let handoffs = 0;
for (const [agent, other] of Object.entries({ ping: 'pong', pong: 'ping' })) {
  relay.agent(agent).work(({ context: { left, text }, handoff, done, signal }: any) => {
    signal.throwIfAborted();
    if (left === 0) return done();
    handoffs++;
    return handoff(other, { context: { left: left - 1, text } });
  });
}

async function play(requestId: string): Promise<void> {
  const text = `Rally ${requestId} goes on. `.repeat(40);
  const chain = await relay.agent('umpire').start('ping', { requestId, context: { left: PER_CHAIN, text } });
  assert.equal((await chain.result()).status, 'done');
}

async function measure() {
  // Native memory is freed by finalizers, which run after the collection.
  for (let times = 0; times < 3; times++) await sleep(50, gc!());
  const { heapUsed, external, rss } = process.memoryUsage();
  const megabytes = (bytes: number) => Number((bytes / MEGABYTE).toFixed(1));
  return { handoffs, heap: megabytes(heapUsed + external), resident: megabytes(rss) };
}

const samples = [];
try {
  for (let round = 0; round < ROUNDS; round++) {
    const requests = Array.from({ length: HANDOFFS / PER_CHAIN / ROUNDS }, (_, at) => `${round}-${at}`);
    await inParallel(requests, play);
    samples.push(await measure());
    console.log(samples.at(-1));
  }
} finally {
  await relay.close();
  rmSync(folder, { recursive: true });
}
for (const kind of ['heap', 'resident'] as const) {
  const growth = samples.at(-1)![kind] - samples[ROUNDS / 2 - 1]![kind];
  assert.ok(growth <= MOST_GROWTH_MB[kind], `The ${kind} memory grew by ${growth.toFixed(1)} MB.`);
}
console.log(`Memory stayed flat over ${handoffs} handoffs, in ${Math.round(process.uptime())} s.`);
