import { setTimeout as sleep } from 'node:timers/promises';
import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateTopicCommand, SNSClient } from '@aws-sdk/client-sns';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { beforeAll, describe } from 'vitest';
import { openAws } from '../../lib/backends/aws/index.js';
import { type Connection, isFifo, physicalQueueSuffix } from '../../lib/backends/connection.js';
import { MAX_RECEIVES } from '../../lib/backends/ports.js';
import { systemClock } from '../../lib/clock.js';
import type { QueueName } from '../../lib/wire/keys.js';
import { backendContract } from '../backends/contract.js';
import { connection } from '../backends/fixtures.js';
import { startMoto } from '../support/moto.js';

let shared: Pick<Connection, 'signingKey' | 'noticeTopic'>;
let deployments = 0;

async function createBucket(Bucket: string): Promise<string> {
  const s3 = new S3Client({ forcePathStyle: true });
  await s3.send(new CreateBucketCommand({ Bucket }));
  await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
  return Bucket;
}

async function createQueue(prefix: string, queue: QueueName, deadLetters?: QueueName): Promise<void> {
  const Attributes: Record<string, string> = isFifo(queue) ? { FifoQueue: 'true' } : {};
  if (deadLetters) {
    const deadLetterTargetArn = `arn:aws:sqs:us-east-1:123456789012:${prefix}${physicalQueueSuffix(deadLetters)}`;
    Attributes.RedrivePolicy = JSON.stringify({ deadLetterTargetArn, maxReceiveCount: MAX_RECEIVES });
  }
  await new SQSClient().send(new CreateQueueCommand({ QueueName: prefix + physicalQueueSuffix(queue), Attributes }));
}

async function deploy(): Promise<Connection> {
  const prefix = `relay${++deployments}-`;
  for (const queue of ['failed', 'failed-timers', 'denied'] as const) await createQueue(prefix, queue);
  await createQueue(prefix, 'inbox/a', 'failed');
  await createQueue(prefix, 'outbox/a', 'failed');
  await createQueue(prefix, 'timers', 'failed-timers');
  return {
    ...connection,
    ...shared,
    contentBucket: await createBucket(`${prefix}content`),
    evidenceBucket: await createBucket(`${prefix}evidence`),
    queueUrlPrefix: `${process.env.AWS_ENDPOINT_URL}/123456789012/${prefix}`,
  };
}

beforeAll(async () => {
  const moto = await startMoto();
  process.env.AWS_ENDPOINT_URL = moto.endpoint;
  await createBucket('external');
  const key = await new KMSClient().send(new CreateKeyCommand({ KeySpec: 'ECC_NIST_P256', KeyUsage: 'SIGN_VERIFY' }));
  const topic = await new SNSClient().send(new CreateTopicCommand({ Name: 'notices' }));
  shared = { signingKey: key.KeyMetadata!.Arn!, noticeTopic: topic.TopicArn! };
  return () => moto.stop();
});

describe('the AWS back end on moto', () => {
  backendContract(async () => ({ backend: openAws(await deploy(), { clock: systemClock }), pass: sleep }), {
    skipsMinutes: false,
    deduplicatesAfterDelete: false,
    wakesWhenGroupUnlocks: false,
    refusesExpiredReceipts: false,
  });
});
