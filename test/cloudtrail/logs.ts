import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import type { Request } from '../aws/harness/requests.js';

// No emulator produces CloudTrail's logs. These are made from requests, in the shapes that AWS gives the records of
// PutObject, GetObject and SendMessage.

export type Made = Omit<Request, 'permissions'>;

const ERRORS: Record<number, string> = { 403: 'AccessDenied', 404: 'NoSuchKey', 412: 'PreconditionFailed' };

function common({ service, at, requestId, status }: Made, roleArn: string) {
  const accountId = roleArn.split(':')[4];
  const userName = roleArn.split('/').at(-1);
  return {
    eventVersion: '1.09',
    userIdentity: {
      type: 'AssumedRole',
      arn: `arn:aws:sts::${accountId}:assumed-role/${userName}/session@example.com`,
      accountId,
      sessionContext: { sessionIssuer: { type: 'Role', arn: roleArn, accountId, userName } },
    },
    eventTime: new Date(at).toISOString().replace(/\.\d+/, ''),
    eventSource: `${service}.amazonaws.com`,
    awsRegion: 'us-east-1',
    sourceIPAddress: '192.0.2.1',
    userAgent: '[aws-sdk-js "quoted" {braced} \\]',
    ...(status >= 400 && { errorCode: ERRORS[status] ?? 'InternalError' }),
    requestID: requestId,
    eventID: randomUUID(),
    eventType: 'AwsApiCall',
    managementEvent: false,
    recipientAccountId: accountId,
    eventCategory: 'Data',
  };
}

/** What CloudTrail would log of one request. Each message of a batch gets the one shape of a send that is known. */
export function logged(request: Made, roleArn: string): any[] {
  const { service, operation, resource, status, versionId, messages = [] } = request;
  if (service === 'sqs') {
    const [, , , region, account, name] = resource.split(':');
    return messages.map(({ messageId, group, dedupe }) => ({
      ...common(request, roleArn),
      eventName: 'SendMessage',
      requestParameters: {
        queueUrl: `https://sqs.${region}.amazonaws.com/${account}/${name}`,
        messageBody: 'HIDDEN_DUE_TO_SECURITY_REASONS',
        messageDeduplicationId: dedupe,
        messageGroupId: group,
      },
      responseElements: { messageId },
      resources: [{ accountId: account, type: 'AWS::SQS::Queue', ARN: resource }],
    }));
  }
  if (service !== 's3') return [];
  const [bucketName, ...key] = resource.replace('arn:aws:s3:::', '').split('/');
  return [
    {
      ...common(request, roleArn),
      eventName: operation,
      requestParameters: { bucketName, ...(key.length > 0 && { key: key.join('/') }) },
      responseElements: operation === 'PutObject' && status < 300 ? { 'x-amz-version-id': versionId } : null,
      resources: [
        { type: 'AWS::S3::Object', ARN: resource },
        { type: 'AWS::S3::Bucket', ARN: `arn:aws:s3:::${bucketName}` },
      ],
    },
  ];
}

export const logFile = (Records: unknown[]): Buffer => gzipSync(JSON.stringify({ Records }));
