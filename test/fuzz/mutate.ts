import fc from 'fast-check';
import { isPlainObject } from '../../lib/wire/value.js';

export const AWKWARD_NAMES = ['__proto__', 'constructor', 'toString', 'prototype', 'hasOwnProperty', 'then', 'toJSON'];

/** Those that the relay's own objects have, which content must never be taken for. */
const OWN_NAMES = ['remedy', 'length', 'kind', 'action', 'to', 'call', 'message', 'value', 'key', '$bytes', '', '0'];
const WORDS = [
  'clerk',
  'helper',
  'ledger',
  'credit',
  'notes',
  'any',
  'A100',
  'gate',
  'operator',
  'tool-result',
  'error',
];
const TEXTS = ['\0', '\ud800', 'a.b[0]', '*', '[REDACTED]', '4111 1111 1111 1111', '{"password":"hunter2hunter2"}'];
const LONG = ['x'.repeat(20_000), '['.repeat(3000), `${'['.repeat(300)}"4111111111111111"${']'.repeat(300)}`];

export const name = fc.constantFrom(...AWKWARD_NAMES, ...OWN_NAMES);
const nested = (depth: number) => Array.from({ length: depth }).reduce((inner) => [inner], 0);

const leaf = fc.oneof(
  fc.constantFrom<unknown>(...AWKWARD_NAMES, ...WORDS, ...TEXTS, ...LONG),
  fc.constantFrom<unknown>(null, true, 0, -0, -1, 0.5, 1e308, Number.MAX_SAFE_INTEGER, Buffer.of(1), '', nested(96)),
  fc.string({ unit: 'binary', maxLength: 8 }),
);

export const value: fc.Arbitrary<unknown> = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: leaf, weight: 3 },
    fc.array(tie('any'), { maxLength: 3 }),
    fc.array(fc.tuple(name, tie('any')), { maxLength: 3 }).map((entries) => Object.fromEntries(entries)),
  ),
})).any;

function placesIn(holder: any): [any, string][] {
  if (!Array.isArray(holder) && !isPlainObject(holder)) return [];
  return Object.entries(holder).flatMap(([key, item]) => [[holder, key] as [any, string], ...placesIn(item)]);
}

function copy(original: any): any {
  if (Array.isArray(original)) return original.map(copy);
  if (!isPlainObject(original)) return original;
  return Object.fromEntries(Object.entries(original).map(([key, item]) => [key, copy(item)]));
}

const put = (holder: object, key: string, item: unknown) =>
  Object.defineProperty(holder, key, { value: copy(item), enumerable: true, writable: true, configurable: true });

const CONTENT = ['context', 'params', 'value', 'content', 'facts'];

/** Edits here, and a text in place of a text, pass the envelope's schema and so reach the checks behind it. */
const contentIn = (places: [any, string][]) =>
  places.filter(([, key]) => CONTENT.includes(key)).flatMap(([holder, key]) => placesIn(holder[key]));

const edit = fc.record({
  aim: fc.constantFrom('anywhere', 'content', 'text'),
  text: fc.constantFrom(...AWKWARD_NAMES, ...WORDS, ...TEXTS, ...LONG),
  how: fc.constantFrom('replace', 'replace', 'remove', 'add', 'graft'),
  at: fc.noBias(fc.nat()),
  from: fc.noBias(fc.nat()),
  name,
  value,
});

/** Gives a function that makes a few edits to the structure of a value, and leaves the original alone. */
export const edits = fc.array(edit, { maxLength: 3 }).map((list) => {
  const apply = (original: unknown): any => {
    const root = [copy(original)];
    for (const { aim, text, how, at, from, name, value } of list) {
      const all = placesIn(root);
      const texts = all.filter(([holder, key]) => typeof holder[key] === 'string');
      const aimedAt = { anywhere: all, content: contentIn(all), text: texts }[aim];
      const places = aimedAt.length > 0 ? aimedAt : all;
      const [[holder, key], [source, sourceKey]] = [places[at % places.length]!, places[from % places.length]!];
      if (aim === 'text') put(holder, key, text);
      else if (how === 'replace' || holder === root) put(holder, key, value);
      else if (how === 'graft') put(holder, key, source[sourceKey]);
      else if (!Array.isArray(holder)) how === 'add' ? put(holder, name, value) : delete holder[key];
      else how === 'add' ? holder.push(copy(holder[Number(key)])) : holder.splice(Number(key), 1);
    }
    return root[0];
  };
  return Object.assign(apply, { [fc.toStringMethod]: () => fc.stringify(list) });
});

/** Gives a function that overwrites, cuts and repeats a few stretches of bytes. */
export const damage = fc
  .array(fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 1, 1, 4, 1e6), fc.uint8Array({ maxLength: 4 })), {
    minLength: 1,
    maxLength: 3,
  })
  .map((list) => {
    const apply = (original: Buffer) =>
      list.reduce((bytes, [place, length, inserted]) => {
        const at = place % (bytes.length + 1);
        return Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + length)]);
      }, original);
    return Object.assign(apply, { [fc.toStringMethod]: () => fc.stringify(list) });
  });
