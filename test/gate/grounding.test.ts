import { expect, it } from 'vitest';
import { Grounds } from '../../lib/gate/checks/grounding.js';

const checkGrounding = (paths, subject, sources) => new Grounds(sources).check(paths, subject);
const check = (value, source) =>
  checkGrounding(Object.keys(value), { root: 'context', value }, [{ name: 'task', value: source }]);

it.each([
  [{ account: 'A100' }, 'Refund account A100.'],
  [{ account: 'A100' }, { accounts: { A100: {} } }],
  [{ account: 'A100' }, JSON.stringify({ body: JSON.stringify({ text: 'id:\nA100' }) })],
  [{ id: '12345678901234567890' }, '{"id":12345678901234567890}'],
  [{ amount: 35 }, 'A fee of $35.00.'],
  [{ amount: '$35.00' }, { fee: 35 }],
  [{ amount: 1200 }, 'It was 1,200 in all'],
  [{ amount: 35 }, 'A100,35,200'],
  [{ amount: -35 }, 'Balance: -$35.00'],
  [{ amount: 35 }, { cents: 3500 }],
  [{ cents: 3500 }, 'A fee of $35.00'],
  [{ feeCents: 3500 }, '35 EUR'],
  [{ cents: 3500 }, '{"fee": 35.00}'],
  [{ cents: 3550 }, { fee: 35.5 }],
  [{ cents: 3500 }, { amount: 3500 }],
  [{ quote: 'she said "it\'s  wrong"' }, 'Then she said\n“it’s wrong”.'],
  [{ name: '山田' }, '顧客は山田です'],
  [{ list: ['b c d', 'c', 'a b c'] }, 'a b a b c d'],
  [{ file: Buffer.of(1, 2) }, [Uint8Array.of(1, 2)]],
])('grounds %j in %j', (value, source) => {
  expect(check(value, source)).toEqual([{ path: Object.keys(value)[0], source: 'task' }]);
});

it.each([
  [{ account: 'A10' }, 'A100'],
  [{ account: '007' }, 7],
  [{ id: '12345678901234567000' }, '{"id":12345678901234567890}'],
  [{ amount: 35 }, '350, 35.5, 0.35, 1,035, A35 and -35'],
  [{ amount: 200 }, '1,200'],
  [{ cents: 35 }, '$35.00'],
  [{ cents: 3500 }, '35 days and $3,500'],
  [{ quote: 'I agree' }, ['I', 'agree']],
  [{ quote: 'I do agree' }, 'I do not agree'],
  [{ nested: { a: 'A100', b: 'B200' } }, 'A100'],
  [{ file: Buffer.of(1, 2) }, Buffer.of(1, 3)],
])('does not ground %j in %j', (value, source) => {
  expect(check(value, source)).toMatchObject({ code: 'grounding.missing', path: `context.${Object.keys(value)[0]}` });
});

const sources = [
  { name: 'context', value: 'A100 and SKU-1' },
  { name: 'history[2]', value: ['SKU-1', 'SKU-2'] },
];
const order = (...skus) =>
  ({ root: 'params', target: 'A100', value: { items: skus.map((sku) => ({ sku })) } }) as const;

it('says which source grounded each path, and passes what is absent', () => {
  expect(
    checkGrounding(['target', 'items[].sku', 'memo.text', 'constructor'], order('SKU-1', 'SKU-2', null), sources),
  ).toEqual([
    { path: 'target', source: 'context' },
    { path: 'items[].sku', source: 'context' },
    { path: 'items[].sku', source: 'history[2]' },
  ]);
});

it('names the invented item, and not its value', () => {
  const denial = checkGrounding(['items[].sku'], order('SKU-1', 'SKU-9'), sources);
  expect(denial).toMatchObject({ path: 'params.items[1].sku' });
  expect(JSON.stringify(denial)).not.toContain('SKU');
  expect(checkGrounding(['target'], { ...order(), target: 'A10' }, sources)).toMatchObject({ path: 'target' });
});
