import { setTimeout as sleep } from 'node:timers/promises';
import type { DeserializeMiddleware, MiddlewareStack } from '@smithy/types';

export type Service = 'S3' | 'SQS' | 'DynamoDB' | 'KMS';

/** Requests by `<service> <operation>`. */
export type Counts = Record<string, number>;

export interface Usage {
  requests: Counts;
  /** Receives that brought nothing, and looks for a result that was not there yet. */
  emptyPolls: Counts;
  /** The bodies of all requests. */
  uploadedBytes: number;
}

const LATENCY_MS = { S3: 15, SQS: 10, DynamoDB: 5, KMS: 10 } as const;
const PUT_LATENCY_MS = 30;

export const totalOf = (counts: Counts): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

const nothing = (): Usage => ({ requests: {}, emptyPolls: {}, uploadedBytes: 0 });

/** Delays and counts every request of the clients that it is attached to, retries included. */
export class Meter {
  private usage = nothing();

  /** What was used since the last call. */
  take(): Usage {
    const { usage } = this;
    this.usage = nothing();
    return usage;
  }

  attach<Input extends object, Output extends object>(service: Service, stack: MiddlewareStack<Input, Output>): void {
    const middleware: DeserializeMiddleware<Input, Output> = (next, { commandName = '' }) => {
      const name = `${service} ${commandName.replace(/Command$/, '')}`;
      const half = (name === 'S3 PutObject' ? PUT_LATENCY_MS : LATENCY_MS[service]) / 2;
      return async (args) => {
        const { body } = args.request as { body?: string | Uint8Array };
        this.usage.uploadedBytes += Buffer.byteLength(body ?? '');
        await sleep(Math.floor(half));
        const answer = await next(args);
        await sleep(Math.ceil(half));
        const counts = this.usage[isEmptyPoll(name, args.input, answer.response) ? 'emptyPolls' : 'requests'];
        counts[name] = (counts[name] ?? 0) + 1;
        return answer;
      };
    };
    // Next to the socket, where a response has not been parsed, and no status is an exception yet.
    stack.add(middleware, { step: 'deserialize', priority: 'low' });
  }
}

function isEmptyPoll(name: string, input: { Key?: string }, response: unknown): boolean {
  const { statusCode, headers } = response as { statusCode: number; headers: Record<string, string> };
  if (name === 'SQS ReceiveMessage') return Number(headers['content-length']) <= '{}'.length;
  return name === 'S3 GetObject' && statusCode === 404 && input.Key?.startsWith('receipts/') === true;
}
