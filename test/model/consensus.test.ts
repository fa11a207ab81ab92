import { consensus } from 'sealed-handoff';
import { assertConsensus } from 'sealed-handoff/testing';
import { describe, expect, it } from 'vitest';
import { desk, request } from '../adapters/desk.js';
import { transfer } from '../adapters/play.js';
import { ADAPTERS, Script } from '../adapters/scripted.js';
import { open } from '../support/relay.js';
import { runOf } from './run-of.js';

const among = (samples: any[], options?: object) => consensus(samples.length, (sample) => samples[sample], options);

describe('consensus', () => {
  it('compares the chosen fields together, and gives a sample of the largest group', async () => {
    const samples = [
      { eligible: false, cents: 35, why: 'a' },
      { cents: 35, eligible: true, why: 'b' },
      { eligible: true, cents: 35, why: 'c' },
      { eligible: true, cents: 40, why: 'd' },
    ];
    const found = await among(samples, { fields: ['eligible', 'cents'] });
    expect(found).toMatchObject({ value: samples[1], agreement: 0.5, samples });
    expect(found.spread).toEqual({
      eligible: {
        values: [
          { value: true, count: 3 },
          { value: false, count: 1 },
        ],
      },
      cents: {
        values: [
          { value: 35, count: 3 },
          { value: 40, count: 1 },
        ],
        min: 35,
        max: 40,
      },
    });
    expect((await among(samples)).agreement).toBe(0.25);
  });

  it('follows a path through lists, and ignores the order of keys', async () => {
    const orders = [{ items: [{ sku: 'a', note: 1 }] }, { items: [{ sku: 'a', note: 2 }] }];
    expect((await among(orders, { fields: ['items[].sku'] })).agreement).toBe(1);
    expect(
      (
        await among([
          { a: 1, b: 2 },
          { b: 2, a: 1 },
        ])
      ).agreement,
    ).toBe(1);
  });

  it('refuses whatever would agree for no reason', async () => {
    await expect(among([{ cents: 1 }, { cents: 2 }], { fields: ['cnets'] })).rejects.toThrow('No sample has the field');
    await expect(among([new Date(1), new Date(2)])).rejects.toThrow('is a Date');
    await expect(among([1])).rejects.toThrow('n is 1');
    await expect(consensus(3, (sample) => sample < 2 || Promise.reject(new Error('Down')))).rejects.toThrow('Down');
  });

  it('tells outcomes apart by destination, and by all their content where the field is missing', async () => {
    const run = await runOf();
    const to = (name: string, cents: number) => run.handoff(name, { context: { cents } });
    expect((await among([to('a', 1), to('b', 1)], { fields: ['cents'] })).agreement).toBe(0.5);
    expect((await among([to('a', 1), to('a', 2)], { fields: ['cnets'] })).agreement).toBe(0.5);
    expect((await among([run.fail('no', 'One'), run.fail('no', 'Two')], { fields: ['cents'] })).agreement).toBe(1);
  });

  it.each([
    [['A100', 'A100', 'A100'], 'allow'],
    [['A100', 'A200', 'A100'], 'hold'],
  ])('has the gate answer a model that says %j with %s', async (accounts, decision) => {
    const model = { ...desk.routes.model, next: { ...desk.routes.model.next, agreement: 0.9 } };
    const test = await open({
      ...desk,
      routes: { ...desk.routes, model },
      approvers: { reviewer: { purpose: 'Review' } },
    });
    const decide = ADAPTERS['AI SDK']!(new Script(accounts.map((account) => [transfer({ account })])));
    test.script('model', async (run: any) => (await consensus(3, () => decide(run), { fields: ['account'] })).value);
    await test.relay.agent('intake').start('model', request);
    expect(await test.until({ by: 'model' })).toMatchObject({ decision });
  });
});

describe('assertConsensus', () => {
  const decide = (sample: number) => ({ cents: sample === 0 ? 40 : 35, eligible: true });

  it('fails below its minimum, and shows only the fields that differ', async () => {
    await expect(assertConsensus(4, decide, { fields: ['eligible', 'cents'] })).rejects.toMatchObject({
      name: 'AssertionError',
      message: '3 of 4 samples agree, a share below 1.\n  cents: 35 × 3, 40 × 1',
    });
  });

  it('passes at its minimum', async () => {
    expect((await assertConsensus(4, decide, { min: 0.75 })).value.cents).toBe(35);
  });
});
