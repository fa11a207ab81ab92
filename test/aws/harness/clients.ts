import { KMSClient } from '@aws-sdk/client-kms';
import { S3Client } from '@aws-sdk/client-s3';
import { SNSClient } from '@aws-sdk/client-sns';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { AwsClients } from '../../../lib/backends/aws/index.js';
import { REGION } from './cdk.js';

export type Clients = Required<AwsClients>;

export function clientSettings(endpoint: string, accessKeyId = 'testing') {
  return { endpoint, region: REGION, credentials: { accessKeyId, secretAccessKey: 'testing' } };
}

export function clientsAt(endpoint: string, accessKeyId?: string): Clients {
  const settings = clientSettings(endpoint, accessKeyId);
  return {
    s3: new S3Client({ ...settings, forcePathStyle: true }),
    sqs: new SQSClient({ ...settings, useQueueUrlAsEndpoint: false }),
    kms: new KMSClient(settings),
    sns: new SNSClient(settings),
  };
}
