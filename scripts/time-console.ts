// Times the console on a large store: npm run build && npx tsx scripts/time-console.ts STORE [CHAINS]
// A store that does not exist is first filled through a real relay, with the bank example's policy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Browser } from 'playwright-core';
import { connect } from 'sealed-handoff';
import { median } from 'simple-statistics';
import config from '../examples/bank/relay.config.js';
import { inParallel } from '../lib/concurrency.js';
import { launchChromium } from '../test/browser/chromium.js';

const [store = 'console-timing.db', chains = '10000'] = process.argv.slice(2);
const ROUNDS = 7;

async function fill(): Promise<void> {
  const relay = await connect(config, { local: store });
  relay.agent('triage').work((run) => run.done({ reply: 'Noted.' }, { confidence: 0.9 }), { concurrency: 64 });
  const numbers = Array.from({ length: Number(chains) }, (_, number) => number);
  const request = { context: { complaint: 'A fee' } };
  const follow = async (number: number): Promise<unknown> =>
    (await relay.agent('intake').start('triage', { ...request, requestId: `ticket-${number}` })).result();
  await inParallel(numbers, follow, 128);
  await relay.close();
}

/** A new process and a new browser profile each time. */
async function timeOnce(browser: Browser): Promise<{ link: number; list: number; totals: number }> {
  const page = await browser.newPage();
  const spawned = performance.now();
  const command = [
    'dist/bin/sealed-handoff.js',
    'console',
    '-c',
    'dist/examples/bank/relay.config.js',
    '--local',
    store,
  ];
  const child = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    for await (const line of createInterface(child.stdout)) {
      if (!line.includes('http://')) continue;
      const opened = performance.now();
      await page.goto(line.trim(), { waitUntil: 'commit' });
      await page.waitForFunction(() => document.querySelector('tbody tr'));
      const list = performance.now() - opened;
      await page.waitForFunction(() => /\d/.test(document.querySelector('.tiles')?.textContent ?? ''));
      return { link: opened - spawned, list, totals: performance.now() - opened };
    }
    throw new Error('The console printed no link.');
  } finally {
    await page.close();
    if (child.kill()) await once(child, 'exit');
  }
}

if (!existsSync(store)) await fill();
const browser = await launchChromium();
const rounds = [];
for (let round = 0; round < ROUNDS; round++) rounds.push(await timeOnce(browser));
await browser.close();
for (const step of ['link', 'list', 'totals'] as const) {
  const times = rounds.map((round) => Math.round(round[step]));
  console.log(`${step.padEnd(6)}  median ${median(times)} ms, slowest ${Math.max(...times)} ms`);
}
