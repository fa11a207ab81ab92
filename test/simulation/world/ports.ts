import { generateKeyPairSync, sign } from 'node:crypto';
import type { Backend, EntryResult, Message, Objects, Outgoing, Queues } from '../../../lib/backends/ports.js';
import { RelayError } from '../../../lib/errors.js';
import type { QueueName } from '../../../lib/wire/keys.js';
import type { Process } from './process.js';
import { MINUTE, SECOND } from './timeline.js';

export const ROOT = generateKeyPairSync('ec', { namedCurve: 'P-256' });

type Fault = 'store.unavailable' | 'queue.unavailable';

const failure = (code: Fault): RelayError => new RelayError(code, 'The simulated service failed. Try again.');
/** Salted digests and commands' ids differ from one replay to the next. */
const steady = (key: string): string => key.replace(/[0-9a-f]{32,}/g, '*');
const unused = (): never => {
  throw new Error('The simulated workload has no artifacts.');
};

/** One request's way to the service and back. Once it has left, it arrives whatever becomes of its sender. */
function request<Answer>(process: Process, code: Fault, what: string, apply: () => Answer): Promise<Answer> {
  const { world } = process;
  const { time, dice } = world;
  return new Promise((resolve, reject) => {
    const mishap = process.alive ? world.step(`${process.name} ${steady(what)}`) : undefined;
    if (mishap === 'crash-before') process.crash();
    if (!process.alive) return;
    if (mishap === 'freeze') process.freeze(dice.spread(SECOND, 90 * SECOND));
    const leg = (): number => (mishap === 'slow' ? dice.spread(100, 30 * SECOND) : dice.between(1, 12));
    const fail = (): unknown => process.after(leg(), () => reject(failure(code)));
    if (mishap === 'throttled' || mishap === 'late') fail();
    if (mishap === 'throttled') return;
    time.after(mishap === 'late' ? dice.spread(20, 30 * SECOND) : leg(), () => {
      if (mishap === 'late' || (mishap === 'slow' && !process.alive)) world.landedLate.add(what.split(' ')[1]!);
      if (mishap === 'retried') apply();
      const answer = apply();
      if (mishap === 'crash-after') process.crash();
      else if (mishap === 'lost') fail();
      else if (mishap !== 'late') process.after(leg(), () => resolve(answer));
    });
  });
}

function objectsOf(process: Process, mayList: boolean): Objects {
  const { bucket } = process.world;
  const ask = <Answer>(what: string, apply: () => Answer) => request(process, 'store.unavailable', what, apply);
  return {
    create: (key, body) => ask(`create ${key}`, () => bucket.create(key, body)),
    async get(key, { version } = {}) {
      const stored = await ask(`get ${key}`, () => bucket.get(key, version));
      if (stored || mayList) return stored;
      throw new RelayError('store.forbidden', 'To a role that may not list, a missing key is forbidden.');
    },
    watch: (key, { signal }) =>
      new Promise((resolve) => {
        signal.addEventListener('abort', () => resolve(undefined));
        bucket.whenCreated(key, () => process.after(100, () => resolve(bucket.get(key))));
      }),
    async *list(prefix, after) {
      yield* await ask(`list ${prefix}`, () => bucket.list(prefix, after));
    },
    remove: (key) => ask(`remove ${key}`, () => bucket.remove(key)),
    purge: (prefix) => ask(`purge ${prefix}`, () => bucket.purge(prefix)),
    destroy: (key) => ask(`destroy ${key}`, () => bucket.destroy(key)),
    upload: unused,
    download: unused,
    stat: unused,
  };
}

function queuesOf(process: Process): Queues {
  const { world } = process;
  const { broker, dice } = world;

  function batch<Entry>(what: string, entries: readonly Entry[], apply: (entry: Entry) => EntryResult) {
    const tryOne = (entry: Entry): EntryResult => {
      if (!world.strikes('entry-failed')) return apply(entry);
      world.note('entry-failed', what);
      return { ok: false, retryable: true, code: 'InternalError' };
    };
    return request(process, 'queue.unavailable', what, () => entries.map(tryOne));
  }

  function send(queue: QueueName, outgoing: Outgoing): EntryResult {
    const isDelayed = world.strikes('delayed');
    if (isDelayed) world.note('delayed', queue);
    const delayMs = (outgoing.delayMs ?? 0) + (isDelayed ? dice.spread(100, 8 * MINUTE) : 0);
    const message = broker.send(queue, { ...outgoing, delayMs });
    if (message && world.strikes('duplicated')) {
      world.note('duplicated', queue);
      broker.duplicate(queue, message, delayMs + dice.spread(1, 10 * MINUTE));
    }
    return { ok: true };
  }

  return {
    send: (queue, messages) => batch(`send ${queue}`, messages, (message) => send(queue, message)),
    remove: (queue, receipts) => batch(`delete ${queue}`, receipts, (receipt) => broker.remove(queue, receipt)),
    lease: (queue, leases) => batch(`lease ${queue}`, leases, ({ receipt, ms }) => broker.lease(queue, receipt, ms)),
    // The messages are leased first, and the trouble befalls their way to the receiver.
    receive: (queue, poll) =>
      new Promise<Message[]>((resolve, reject) => {
        if (!process.alive) return;
        if (world.isOut(`${process.name} receive ${queue}`))
          return void process.after(poll.waitMs, () => reject(failure('queue.unavailable')));
        let end = (): void => {};
        const hangUp = (): void => end();
        const forget = process.onCrash(hangUp);
        poll.signal.addEventListener('abort', hangUp);
        end = broker.receive(queue, poll, (messages) => {
          forget();
          poll.signal.removeEventListener('abort', hangUp);
          if (messages.length === 0) process.after(0, () => resolve([]));
          else resolve(request(process, 'queue.unavailable', `receive ${queue}`, () => messages));
        });
      }),
    depth: async (queue) => ({ waiting: broker.of(queue).length, inFlight: 0, delayed: 0 }),
  };
}

/** The three ports as one process sees them. */
export function backendOf(process: Process, kind: Backend['kind'], mayList: boolean): Backend {
  const ask = <Answer>(what: string, apply: () => Answer) => request(process, 'store.unavailable', what, apply);
  return {
    kind,
    objects: objectsOf(process, mayList || kind === 'embedded'),
    queues: queuesOf(process),
    signer: {
      publicKey: () => ask('describe root', () => ROOT.publicKey),
      sign: (message) =>
        ask('sign root', () => sign('sha256', message, { key: ROOT.privateKey, dsaEncoding: 'ieee-p1363' })),
    },
    close: async () => {},
  };
}
