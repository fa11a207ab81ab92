import type { Message } from '../backends/ports.js';
import { RelayError } from '../errors.js';
import type { QueueName } from '../wire/keys.js';
import type { Courier } from './courier.js';
import { retryDelayMs } from './lease.js';

/** The parts of Lambda's SQS event that the relay reads. */
export interface SqsRecord {
  messageId: string;
  receiptHandle: string;
  body: string;
  attributes: { ApproximateReceiveCount?: string; SentTimestamp?: string; MessageGroupId?: string };
  eventSourceARN: string;
}

export interface SqsEvent {
  Records: SqsRecord[];
}

export interface BatchResponse {
  batchItemFailures: { itemIdentifier: string }[];
}

interface BatchOptions {
  courier: Courier;
  queueOf(record: SqsRecord): QueueName;
  process(queue: QueueName, message: Message): Promise<void>;
  report(error: unknown): void;
}

function toMessage({ messageId, receiptHandle, body, attributes }: SqsRecord): Message {
  return {
    id: messageId,
    receipt: receiptHandle,
    body,
    group: attributes.MessageGroupId,
    receives: Number(attributes.ApproximateReceiveCount ?? 1),
    sentAt: Number(attributes.SentTimestamp ?? 0),
  };
}

/** Only what failed is reported. No decision rests on the order within a group, so the rest need not come again. */
export async function processBatch(
  event: SqsEvent,
  { courier, queueOf, process, report }: BatchOptions,
): Promise<BatchResponse> {
  if (!Array.isArray(event?.Records) || !event.Records.every((record) => record?.receiptHandle)) {
    throw new RelayError(
      'input.invalid',
      'This event is not from SQS. Bind the function in the CDK, so that its queue triggers it.',
    );
  }
  // Before any work begins, so that a record from the wrong queue leaves none running.
  const received = event.Records.map((record) => ({ queue: queueOf(record), message: toMessage(record) }));
  const failures = await Promise.all(
    received.map(async ({ queue, message }) => {
      try {
        await process(queue, message);
        return [];
      } catch (error) {
        report(error);
        // Otherwise it would stay hidden for the queue's whole visibility timeout, and its group with it.
        await courier.lease(queue, message.receipt, retryDelayMs(message)).catch(report);
        return [{ itemIdentifier: message.id }];
      }
    }),
  );
  return { batchItemFailures: failures.flat() };
}
