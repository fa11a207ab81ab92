import type { LambdaHandler } from '../../../lib/agent/worker.js';
import { physicalQueueSuffix } from '../../../lib/backends/connection.js';
import { BATCH_SIZE, type Message } from '../../../lib/backends/ports.js';
import type { QueueName } from '../../../lib/wire/keys.js';
import { Process } from './process.js';
import { HOUR, SECOND } from './timeline.js';
import type { World } from './world.js';

export const QUEUE_PREFIX = 'desk-';
const TIMEOUT_MS = 60 * SECOND;
const VISIBILITY_MS = 6 * TIMEOUT_MS;

interface Instance {
  process: Process;
  handler: Promise<LambdaHandler>;
}

/** A Lambda with its event source mappings: one batch to an instance at a time, and as many instances as it takes. */
export function runFunction(
  world: World,
  name: string,
  queues: readonly QueueName[],
  initialise: (process: Process) => Promise<LambdaHandler>,
): void {
  const { broker, time } = world;
  let idle: Instance[] = [];
  let instances = 0;

  function instance(): Instance {
    idle = idle.filter(({ process }) => process.alive);
    if (idle.length > 0) return idle.splice(world.dice.between(0, idle.length - 1), 1)[0]!;
    const process = new Process(world, `${name}λ${++instances}`);
    return { process, handler: initialise(process) };
  }

  async function invoke(queue: QueueName, messages: Message[]): Promise<void> {
    const { process, handler } = instance();
    const endsAt = time.now() + TIMEOUT_MS;
    const cancel = time.after(TIMEOUT_MS, () => process.crash());
    const Records = messages.map(({ id, receipt, body, receives, sentAt, group }) => ({
      messageId: id,
      receiptHandle: receipt,
      body,
      attributes: { ApproximateReceiveCount: `${receives}`, SentTimestamp: `${sentAt}`, MessageGroupId: group },
      eventSourceARN: `arn:aws:sqs:us-east-1:123456789012:${QUEUE_PREFIX}${physicalQueueSuffix(queue)}`,
    }));
    world.note('invocation', `${process.name} ${queue}`);
    const { batchItemFailures } = await (await handler)(
      { Records },
      { getRemainingTimeInMillis: () => endsAt - time.now() },
    );
    cancel();
    if (!process.alive) return;
    idle.push({ process, handler });
    const failed = new Set(batchItemFailures.map(({ itemIdentifier }) => itemIdentifier));
    for (const { id, receipt } of messages)
      if (!failed.has(id) && !world.strikes('entry-failed')) broker.remove(queue, receipt);
  }

  function poll(queue: QueueName): void {
    broker.receive(queue, { max: BATCH_SIZE, leaseMs: VISIBILITY_MS, waitMs: 24 * HOUR }, (messages) => {
      if (messages.length > 0) time.after(1, () => void invoke(queue, messages));
      time.after(world.dice.between(1, 40), () => poll(queue));
    });
  }
  for (const queue of queues) poll(queue);
}
