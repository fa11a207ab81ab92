import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { open } from '../support/relay.js';

const context = z.object({ data: z.unknown() });

/** Carries data from a start, through a handoff, and back as the chain's result. */
async function line(limits = {}) {
  const create = vi.fn();
  const test = await open(
    {
      name: 'line',
      agents: { a: { purpose: 'A', starts: true }, b: { purpose: 'B' }, c: { purpose: 'C' } },
      routes: { a: { b: { context } }, b: { c: { context } } },
      limits,
    },
    {
      wrap: (backend) => {
        create.mockImplementation(backend.objects.create.bind(backend.objects));
        backend.objects.create = create;
        return backend;
      },
    },
  );
  test.relay.agent('b').work((run: any) => run.handoff('c', { context: run.context }));
  test.relay.agent('c').work((run: any) => run.done(run.context.data));
  let requests = 0;
  const carry = async (data: unknown) => {
    const chain = await test.relay.agent('a').start('b', { requestId: `r${requests++}`, context: { data } });
    const result = await chain.result();
    expect(result.status).toBe('done');
    return result.value;
  };
  return { carry, create };
}

const anyUnit = fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit));
const awkward = fc.constantFrom('\uFFFF', '\0', '\uD800', '\uDFFF', '\uFEFF', '\u2028', '"', '\\', '\r\n', '😀', 'é');
const text = fc.string({ unit: fc.oneof(anyUnit, awkward) });
const longText = text.map((piece) => piece.repeat(Math.ceil(20_000 / Math.max(1, piece.length))));
const bytes = fc.uint8Array().chain((array) => fc.constantFrom<unknown>(array, Buffer.from(array), array.buffer));
const key = fc.oneof(text, fc.constantFrom('__proto__', 'constructor', 'toJSON', '$bytes', '0', ''));
const { nested } = fc.letrec((tie) => ({
  nested: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, bytes, fc.constantFrom(null, -0)),
    fc.array(tie('nested'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('nested')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));

describe('what a handoff carries', () => {
  it.for([
    ['any JSON value', fc.json({ stringUnit: 'binary' }).map((json) => JSON.parse(json))],
    ['any string', fc.oneof(text, longText)],
    ['bytes of each type, at any depth and under any key', nested],
  ] as const)('brings %s unchanged', async ([, values]) => {
    const { carry } = await line();
    await fc.assert(
      fc.asyncProperty(values as fc.Arbitrary<unknown>, async (value) => isDeepStrictEqual(await carry(value), value)),
      { seed: 7, numRuns: 60 },
    );
  });

  it('brings only the viewed part of a buffer, and leaves out undefined properties', async () => {
    const { carry } = await line();
    const view = new Uint8Array([1, 2, 3, 4]).subarray(1, 3);
    const arrived = await carry({ view, gone: undefined });
    expect(arrived).toStrictEqual({ view: new Uint8Array([2, 3]) });
    expect(arrived.view.buffer.byteLength).toBe(2);
  });

  it.for([
    ['a Date', new Date()],
    ['a Map', new Map()],
    ['a bigint', 1n],
    ['NaN', Number.NaN],
    ['undefined', undefined],
    ['a function', () => {}],
    ['a Float32Array', new Float32Array(1)],
    ['a URL', new URL('file:///')],
  ] as const)('refuses %s by its path', async ([what, value]) => {
    const { carry } = await line();
    await expect(carry({ items: [0, value] })).rejects.toMatchObject({
      code: 'content.unsupported',
      message: expect.stringContaining(`context.data.items[1] is ${what}`),
    });
  });

  it('refuses a cycle', async () => {
    const { carry } = await line();
    const loop: any = {};
    loop.next = loop;
    await expect(carry(loop)).rejects.toThrow(/context\.data\.next.* is circular/);
  });

  it('counts bytes, not characters, and refuses before any write', async () => {
    const { carry, create } = await line({ bytes: 1000 });
    create.mockClear();
    await expect(carry('€'.repeat(400))).rejects.toThrow(/is 1[2-4]\d\d bytes, and the limit is 1000 bytes/);
    expect(create).not.toHaveBeenCalled();
    expect(await carry('e'.repeat(400))).toHaveLength(400);
  });

  it('carries an envelope of 32 MiB, and no more', async () => {
    const { carry } = await line();
    const half = 16 * 2 ** 20;
    const data = { text: 'ledger, '.repeat(half / 8), scan: randomBytes(half - 1024) };
    expect(isDeepStrictEqual(await carry(data), data)).toBe(true);
    await expect(carry(Buffer.alloc(2 * half))).rejects.toMatchObject({ code: 'content.too-large' });
  });
});
