// npm run simulate -- --seeds 10000 [--from 1]     many seeds
// npm run simulate -- --sweep 20                   each mishap at each request of 20 chains
// npm run simulate -- --seed 7 [--step 40 --mishap lost]     one scenario, with its journal
import '../support/offline.js';
import { parseArgs } from 'node:util';
import { replayCommand, type Scenario, simulate, sweepOf } from './simulate.js';
import { MISHAPS, type Mishap } from './world/weather.js';

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: { seeds: text, from: text, sweep: text, seed: text, step: text, mishap: text },
});

function whole(name: keyof typeof values, otherwise?: number): number {
  const number = Number(values[name] ?? otherwise);
  if (Number.isInteger(number) && number > 0) return number;
  throw new Error(`--${name} needs a whole number of 1 or more.`);
}

async function* scenarios(): AsyncGenerator<Scenario> {
  if (values.seed) {
    const mishap = values.mishap as Mishap;
    if (values.step && !MISHAPS.includes(mishap)) throw new Error(`--mishap needs one of ${MISHAPS.join(', ')}.`);
    return yield { seed: whole('seed'), single: values.step ? { step: whole('step'), mishap } : undefined };
  }
  const from = whole('from', 1);
  for (let seed = from; seed < from + whole(values.sweep ? 'sweep' : 'seeds', 1000); seed++)
    yield* values.sweep ? await sweepOf(seed, MISHAPS) : [{ seed }];
}

const totals: Record<string, number> = {};
let [ran, failed] = [0, 0];
for await (const scenario of scenarios()) {
  const { violations, journal, tally } = await simulate(scenario);
  for (const [kind, count] of Object.entries(tally)) totals[kind] = (totals[kind] ?? 0) + count;
  if (values.seed) console.log(journal.join('\n'));
  if (violations.length > 0) {
    failed++;
    console.log([replayCommand(scenario), ...new Set(violations)].join('\n  '));
  }
  if (++ran % 1000 === 0) console.error(`${ran} so far, ${failed} failed`);
}
const counts = Object.entries(totals).map(([kind, count]) => `${kind} ${count}`);
console.log(`\n${counts.sort().join(', ')}\n\n${ran} scenarios in ${Math.round(process.uptime())} s, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
