import { CreateKeyCommand } from '@aws-sdk/client-kms';
import { PutBucketVersioningCommand, PutObjectLockConfigurationCommand } from '@aws-sdk/client-s3';
import { SetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import type { Account } from '../../cdk/proof/account.js';
import { find, ofType, type Resource } from '../../cdk/proof/resources.js';
import type { Clients } from './clients.js';

// moto's CloudFormation drops settings that its API honours. Those that change what the relay sees are set again here,
// from the template. Resource policies are not: no emulator enforces them, so the IAM simulation stands in.

/** The key that moto makes from a template cannot sign. Returns the ARN of one that can. */
export async function signingKeyFor({ kms }: Clients, resources: Resource[]): Promise<string> {
  const { KeySpec, KeyUsage } = find(resources, 'KMS::Key', 'Signing').properties;
  const { KeyMetadata } = await kms.send(new CreateKeyCommand({ KeySpec, KeyUsage }));
  return KeyMetadata!.Arn!;
}

export async function repair({ s3, sqs }: Clients, { resources, connection }: Account): Promise<void> {
  for (const { name: Bucket, properties } of ofType(resources, 'S3::Bucket')) {
    const { VersioningConfiguration, ObjectLockConfiguration } = properties;
    await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration }));
    if (ObjectLockConfiguration)
      await s3.send(new PutObjectLockConfigurationCommand({ Bucket, ObjectLockConfiguration }));
  }
  for (const { name, properties } of ofType(resources, 'SQS::Queue')) {
    const { RedrivePolicy, VisibilityTimeout } = properties;
    const Attributes = {
      VisibilityTimeout: String(VisibilityTimeout),
      ...(RedrivePolicy && { RedrivePolicy: JSON.stringify(RedrivePolicy) }),
    };
    await sqs.send(
      new SetQueueAttributesCommand({ QueueUrl: new URL(name, connection.queueUrlPrefix).href, Attributes }),
    );
  }
}
