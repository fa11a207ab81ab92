import { sendersOf } from '../policy/policy.js';
import { Consumer } from '../queues/consumer.js';
import { outboxOf, type QueueName } from '../wire/keys.js';
import { Gate } from './gate.js';
import type { GateOptions } from './services.js';

/** Each queue has its own room, so that one flooding agent cannot starve the others. */
const MESSAGES_PER_QUEUE = 40;
const LEASE_MS = 30_000;

export function gateQueues({ policy }: Pick<GateOptions, 'policy'>): QueueName[] {
  return [...sendersOf(policy).map(outboxOf), 'timers'];
}

/** Runs a gate in this process, polling as Lambda would. The returned function stops it. */
export function serveGate(
  options: GateOptions,
  report: (error: unknown) => void,
  gate: Pick<Gate, 'handle'> = new Gate(options),
): (graceMs: number) => Promise<void> {
  const { backend, courier, clock } = options;
  const consumers = gateQueues(options).map(
    (queue) =>
      new Consumer({
        queue,
        backend,
        courier,
        clock,
        report,
        leaseMs: LEASE_MS,
        concurrency: MESSAGES_PER_QUEUE,
        process: ({ message }) => gate.handle(queue, message),
      }),
  );
  return async (graceMs) => {
    await Promise.all(consumers.map((consumer) => consumer.stop(graceMs)));
  };
}
