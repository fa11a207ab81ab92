import { defineRelay } from 'sealed-handoff';
import { vi } from 'vitest';
import { z } from 'zod';
import { open } from '../support/relay.js';

const write = { params: z.object({}), approval: 'none', performedBy: 'ledger' } as const;

export const config = defineRelay({
  name: 'desk',
  agents: {
    a: { purpose: 'Starts', starts: true },
    b: { purpose: 'Works', can: ['pay', 'book'] },
    c: { purpose: 'Finishes' },
    ledger: { purpose: 'Writes' },
  },
  routes: { a: { b: { context: z.looseObject({}) }, c: {} }, b: { c: {} } },
  actions: { pay: write, book: { ...write, idempotent: true } },
});

/**
 * A test relay whose port methods are spies: `spy.lease` can be made to misbehave, and `real.lease` is the original.
 * With `kind: 'aws'`, workers poll and batch as they do on AWS.
 */
export async function desk({ kind }: { kind?: 'aws' } = {}) {
  const [real, spy]: any[] = [{}, {}];
  const wrap = (backend: any) => {
    for (const [port, methods] of [
      [backend.objects, ['create', 'get']],
      [backend.queues, ['send', 'receive', 'remove', 'lease']],
    ]) {
      for (const method of methods) {
        real[method] = port[method].bind(port);
        spy[method] = port[method] = vi.fn(real[method]);
      }
    }
    return { ...backend, kind: kind ?? backend.kind };
  };
  const test = await open(config, { wrap });
  let requests = 0;
  const start = (options = {}, to = 'b') =>
    test.relay.agent('a').start(to, { requestId: `r${requests++}`, targets: 'any', ...options });

  return {
    test,
    spy,
    start,
    agent: (name: string) => test.relay.agent(name),
    /** Replaces the next `times` calls of a method on one queue, or under one prefix. `call` is the original. */
    fault(method: string, where: string, instead: (call: (...args: any[]) => any, ...args: any[]) => any, times = 1) {
      const before = spy[method].getMockImplementation();
      let left = times;
      spy[method].mockImplementation((at: string, ...args: any[]) => {
        const call = (...given: any[]) => before(at, ...(given.length > 0 ? given : args));
        return at.startsWith(where) && left-- > 0 ? instead(call, ...args) : call();
      });
    },
    /** A wait on the test's clock. */
    sleep: (ms: number) => new Promise((resolve) => test.clock.after(ms, resolve)),
    codes: () => test.errors.map(({ code }: any) => code),
    async depth(queue: string) {
      await test.settle();
      const { waiting, inFlight } = await test.backend.queues.depth(queue);
      return { waiting, inFlight };
    },
    async take(queue: string) {
      await test.settle();
      return real.receive(queue, { max: 10, waitMs: 0, leaseMs: 300_000, signal: new AbortController().signal });
    },
    put: (queue: string, body: string, group = 'g') => real.send(queue, [{ body, group, dedupe: `d${requests++}` }]),
  };
}

export const EMPTY = { waiting: 0, inFlight: 0 };
export const never = () => new Promise<never>(() => {});
