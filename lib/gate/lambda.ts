import { type Connection, physicalQueueSuffix } from '../backends/connection.js';
import { RelayError } from '../errors.js';
import { Courier } from '../queues/courier.js';
import { type BatchResponse, processBatch, type SqsEvent, type SqsRecord } from '../queues/lambda.js';
import type { QueueName } from '../wire/keys.js';
import { Gate } from './gate.js';
import { gateQueues } from './serve.js';
import type { GateOptions } from './services.js';

/** The gate as an SQS-triggered Lambda. The event source's queue is what tells it who sent a message. */
export function gateHandler(
  options: Omit<GateOptions, 'courier'>,
  { queueUrlPrefix }: Connection,
  report: (error: unknown) => void,
): (event: SqsEvent) => Promise<BatchResponse> {
  const courier = new Courier(options.backend, options.clock);
  const gate = new Gate({ ...options, courier });
  const prefix = queueUrlPrefix.slice(queueUrlPrefix.lastIndexOf('/') + 1);
  const queues = new Map(gateQueues(options).map((queue) => [prefix + physicalQueueSuffix(queue), queue]));
  const queueOf = ({ eventSourceARN }: SqsRecord): QueueName => {
    const queue = queues.get(eventSourceARN.slice(eventSourceARN.lastIndexOf(':') + 1));
    if (queue) return queue;
    throw new RelayError('connection.invalid', `${eventSourceARN} is no queue of this policy. Deploy the stack again.`);
  };
  return (event) =>
    processBatch(event, { courier, report, queueOf, process: (queue, message) => gate.handle(queue, message) });
}
