import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { labelsIn } from '../../lib/disclosure/index.js';
import { toContract } from '../../lib/policy/contract.js';
import { policyWith, received, risk, throughBoth } from './setup.js';

const pii = { labels: ['pii'] };
const secret = z.string().meta(risk);
const plain = z.object({ salary: z.int(), grade: z.int() });
const pay = plain.meta(risk);
const level = z.enum(['a', 'b']).meta(risk);

describe('a label', () => {
  it.each([
    ['directly', secret.meta(pii)],
    ['over a check', secret.min(1).describe('Text').meta(pii)],
    ['over a wrapper', secret.optional().readonly().meta(pii)],
    ['over nullable', secret.nullish().meta(pii)],
    ['over lazy', z.lazy(() => secret).meta(pii)],
    ['over an id', secret.meta({ id: 'secret' }).meta(pii)],
    ['over a derived object', pay.partial().meta(pii)],
  ])('adds to an earlier one %s', (_, field) => {
    const { contract, problems } = toContract(z.object({ field }));
    expect([labelsIn(contract), problems]).toEqual([['pii', 'risk'], []]);
  });

  const fields = { salary: 1, grade: 2 };
  it.each([
    ['strict', pay.strict(), fields, undefined],
    ['loose', pay.loose(), fields, undefined],
    ['partial', pay.partial(), fields, undefined],
    ['required', pay.describe('Pay').required(), fields, undefined],
    ['omit', pay.omit({ grade: true }), fields, undefined],
    ['pick', pay.pick({ salary: true }).partial(), fields, undefined],
    ['extend', pay.extend({ n: z.int() }), { ...fields, n: 3 }, undefined],
    ['merge', z.object({ n: z.int() }).merge(pay), { ...fields, n: 3 }, { n: 3 }],
    ['a spread shape', z.object({ ...pay.shape, n: z.int() }), { ...fields, n: 3 }, { n: 3 }],
    ['and', pay.and(z.object({ n: z.int() })), { ...fields, n: 3 }, undefined],
    ['exclude', level.exclude(['b']), 'a', undefined],
    ['extract', level.extract(['a', 'b']).exclude(['b']), 'a', undefined],
    ['rest', z.tuple([z.int()]).meta(risk).rest(z.int()), [1, 2], undefined],
  ])('outlasts %s', (_, field, value, left) => {
    expect(received({ context: z.object({ field }) }, { context: { field: value } }).context).toEqual({ field: left });
  });

  it('does not spread to the schema that it was put on, nor change how that parses', () => {
    expect(labelsIn(toContract(z.object({ a: plain, b: plain.strict(), c: plain.shape.salary })).contract)).toEqual([]);
    expect([pay.parse(fields), pay.partial().parse({}), pay.safeParse({}).success]).toEqual([fields, {}, false]);
  });

  it('can be put on an object that refers to itself', () => {
    const tree = z
      .object({
        get children() {
          return z.array(tree);
        },
      })
      .meta(risk);
    const context = { tree: { children: [] } };
    expect(received({ context: z.object({ tree: tree.strict() }) }, { context }).context).toEqual({});
  });

  it('is refused if it was set before the relay could watch for derived schemas', () => {
    const early = z.string();
    Object.getPrototypeOf(z.globalRegistry).add.call(z.globalRegistry, early, risk);
    expect(() => policyWith({ context: z.object({ early }) })).toThrow("Add import 'sealed-handoff'");
  });
});

describe('a key that one branch of a union labels', () => {
  const balance = z.number().meta(risk);
  const loose = z.looseObject({});
  const strict = z.object({ balance });

  it.each([
    ['a loose branch', [strict, loose], { id: 'a', balance: '5512.20' }, { id: 'a' }],
    ['a record', [strict, z.record(z.string(), z.string())], { balance: '5512.20' }, {}],
    ['anything', [strict, z.unknown()], { balance: '5512.20' }, {}],
    ['depth', [z.object({ all: z.array(strict) }), loose], { all: [{ balance: 'x', n: 1 }] }, { all: [{ n: 1 }] }],
    ['a labelled branch', [pay, loose], { id: 'a', salary: 'x' }, { id: 'a' }],
  ] as const)('is withheld from %s', (_, branches, value, left) => {
    const policy = policyWith({ context: z.object({ value: z.union(branches) }) });
    const { context, withheld } = throughBoth(policy, { context: { value } });
    expect([context, withheld.map(({ reason }) => reason)]).toEqual([{ value: left }, ['label:risk']]);
  });

  it('passes where the matching branch names it without a label', () => {
    const context = { value: { balance: 'none' } };
    const value = z.union([strict, pay, z.object({ balance: z.string() })]);
    expect(received({ context: z.object({ value }) }, { context }).context).toEqual(context);
  });
});
