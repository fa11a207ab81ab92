import { describe, expect, it } from 'vitest';
import { replayCommand, type Scenario, simulate, sweepOf } from './simulate.js';
import { MISHAPS } from './world/weather.js';

const seeds = (count: number) => Array.from({ length: count }, (_, at) => ({ seed: at + 1 }));

/** Gives each kind of thing that happened in them. */
async function expectPromisesKept(scenarios: Scenario[]) {
  const happened = new Set<string>();
  const failures: string[] = [];
  for (const scenario of scenarios) {
    const { violations, tally } = await simulate(scenario);
    if (violations.length > 0) failures.push(`${violations[0]}. Replay it with: ${replayCommand(scenario)}`);
    for (const kind of Object.keys(tally)) happened.add(kind);
  }
  expect(failures).toEqual([]);
  return [...happened];
}

describe('the promises', { timeout: 600_000 }, () => {
  it('hold through 250 seeds, which between them meet every fault and every kind of work', async () => {
    const faults = [...MISHAPS, 'entry-failed', 'duplicated', 'delayed', 'outage', 'letter redriven'];
    const work = ['handoff allow', 'handoff retry', 'handoff deny', 'error retry', 'resume allow', 'recalled'];
    const writes = ['write', 'write-replayed', 'interrupted unknown', 'deadline unknown', 'resolve allow'];
    const people = ['approve allow', 'reject deny', 'deadline deny', 'cancel allow', 'erase allow', 'redrive allow'];
    expect(await expectPromisesKept(seeds(250))).toEqual(
      expect.arrayContaining([...faults, ...work, ...writes, ...people, 'deploy', 'invocation']),
    );
  });

  it('hold with a crash before and after each request of a chain that delegates, is approved and writes', async () => {
    const happened = await expectPromisesKept(await sweepOf(1, ['crash-before', 'crash-after']));
    expect(happened).toEqual(expect.arrayContaining(['approve allow', 'resume allow', 'write']));
  });
});

describe('the simulation', () => {
  it('takes the same course each time that it is given a seed, and another for each seed', async () => {
    const journals = async () => {
      const all: string[] = [];
      for (const scenario of seeds(20)) all.push((await simulate(scenario)).journal.join('\n'));
      return all;
    };
    const first = await journals();
    expect(await journals()).toEqual(first);
    expect(new Set(first).size).toBe(first.length);
  });

  it.each([
    ['the log', /^chains\//, 'one outcome'],
    ['claims', /^claims\/ledger\//, 'written twice'],
    ['the markers of cases', /^cases\//, 'written twice'],
  ])('finds a broken promise when %s can be overwritten', async (_, unconditional, promise) => {
    let found: string | undefined;
    for (const scenario of seeds(300))
      found ??= (await simulate({ ...scenario, unconditional })).violations.find((line) => line.startsWith(promise));
    expect(found).toBeDefined();
  });
});
