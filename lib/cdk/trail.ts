import { type RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { CfnTrail } from 'aws-cdk-lib/aws-cloudtrail';
import { Match, Rule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement, type PolicyStatementProps, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Key } from 'aws-cdk-lib/aws-kms';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { BucketEncryption, type CfnBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import type { ExistingTrail } from './props.js';
import { privateBucket, type Storage } from './storage.js';

interface TrailProps {
  name: string;
  key: Key;
  storage: Storage;
  queueArnPrefix: string;
  removalPolicy: RemovalPolicy;
}

function dataEvents(
  type: string,
  arnPrefixes: string[],
  ...more: CfnTrail.AdvancedFieldSelectorProperty[]
): CfnTrail.AdvancedEventSelectorProperty {
  return {
    fieldSelectors: [
      { field: 'eventCategory', equalTo: ['Data'] },
      { field: 'resources.type', equalTo: [type] },
      { field: 'resources.ARN', startsWith: arnPrefixes },
      ...more,
    ],
  };
}

/** Data events of the relay's buckets and queues, and nothing else. */
export class Trail extends Construct {
  readonly arn: string;
  readonly logs: ExistingTrail;

  constructor(scope: Construct, id: string, { name, key, storage, queueArnPrefix, removalPolicy }: TrailProps) {
    super(scope, id);
    const stack = Stack.of(this);
    // Spelled out, because the key and the bucket must allow the trail before it exists.
    this.arn = stack.formatArn({ service: 'cloudtrail', resource: 'trail', resourceName: name });
    const allowTrail = (props: PolicyStatementProps): PolicyStatement =>
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudtrail.amazonaws.com')],
        conditions: { StringEquals: { 'aws:SourceArn': this.arn } },
        ...props,
      });

    // The trail encrypts each file with the key itself.
    const bucket = privateBucket(this, 'Logs', removalPolicy, { encryption: BucketEncryption.S3_MANAGED });
    // Set on the resource, because the L2 property deploys a custom resource to do it.
    (bucket.node.defaultChild as CfnBucket).notificationConfiguration = {
      eventBridgeConfiguration: { eventBridgeEnabled: true },
    };
    const files = bucket.arnForObjects(`AWSLogs/${stack.account}/*`);
    bucket.addToResourcePolicy(allowTrail({ actions: ['s3:GetBucketAcl'], resources: [bucket.bucketArn] }));
    bucket.addToResourcePolicy(allowTrail({ actions: ['s3:PutObject'], resources: [files] }));
    key.addToResourcePolicy(allowTrail({ actions: ['kms:GenerateDataKey*', 'kms:DescribeKey'], resources: ['*'] }));
    Validations.of(bucket).acknowledge({
      id: 'AwsSolutions-S1',
      reason: 'It holds access logs itself, and signed digests show any change to them.',
    });

    new CfnTrail(this, 'Resource', {
      trailName: name,
      isLogging: true,
      s3BucketName: bucket.bucketName,
      kmsKeyId: key.keyArn,
      enableLogFileValidation: true,
      advancedEventSelectors: [
        dataEvents('AWS::S3::Object', [`${storage.content.bucketArn}/`, `${storage.evidence.bucketArn}/`]),
        // Every idle poll would be an event to pay for, and only sends are joined to records.
        dataEvents('AWS::SQS::Queue', [queueArnPrefix], {
          field: 'eventName',
          equalTo: ['SendMessage', 'SendMessageBatch'],
        }),
      ],
    }).node.addDependency(bucket);
    this.logs = { bucket, key };
  }
}

/** Where the files of this Region's events are: no digests, and with room for an organization's id. */
export function logFilePattern(scope: Construct, { prefix }: ExistingTrail): string {
  const { account, region } = Stack.of(scope);
  const start = prefix ? `${prefix.replace(/\/$/, '')}/` : '';
  return `${start}AWSLogs/*${account}/CloudTrail/${region}/*`;
}

/** Invokes the function with EventBridge's "Object Created" event for each log file. */
export function onLogFile(scope: Construct, logs: ExistingTrail, target: IFunction): void {
  new Rule(scope, 'LogFiles', {
    eventPattern: {
      source: ['aws.s3'],
      detailType: ['Object Created'],
      detail: {
        bucket: { name: [logs.bucket.bucketName] },
        object: { key: Match.wildcard(logFilePattern(scope, logs)) },
      },
    },
    targets: [new LambdaTarget(target)],
  });
}
