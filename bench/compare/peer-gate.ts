// The governed peer's gate as a program of its own. It is only bundled and loaded, to compare with ours.
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';
import { type Intake, Leg, startPeerGate } from './peer-leg.js';

const setup = { s3: new S3(), sqs: new SQSClient(), dynamoDb: new DynamoDBClient(), inlineBytes: 0 };

export function handler(intake: Intake, outbox: string, inbox: string): Promise<void> {
  return startPeerGate(setup, intake, new Leg(setup, outbox), new Leg(setup, inbox));
}
