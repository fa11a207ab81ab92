import type { IncomingHttpHeaders } from 'node:http';
import type { Account, Permission } from '../../cdk/proof/account.js';

/** One request that a role really made. */
export interface Request {
  /** An agent, an approver, `operator`, `gate` or `correlator`. */
  role: string;
  service: string;
  /** As CloudTrail's `eventName`. */
  operation: string;
  /** The ARN of the object, bucket, queue, key, topic or parameter. */
  resource: string;
  status: number;
  at: number;
  requestId?: string;
  /** The version that a put made, or that a read got. */
  versionId?: string;
  /** What a send to a queue held, with the ids that SQS gave. */
  messages?: { messageId?: string; group?: string; dedupe?: string }[];
  /** What IAM would ask for, not counting the data key. */
  permissions: Permission[];
}

export interface Exchange {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
  status: number;
  answerHeaders: IncomingHttpHeaders;
  answer: Buffer;
}

type Call = Pick<Request, 'operation' | 'resource' | 'permissions' | 'versionId' | 'messages'>;

const call = (operation: string, resource: string, action: string, context?: Record<string, string>): Call => ({
  operation,
  resource,
  permissions: [{ action, resource, context }],
});

function s3Call({ method, url, headers, body, answerHeaders }: Exchange): Call {
  const resource = `arn:aws:s3:::${decodeURIComponent(url.pathname).slice(1).replace(/\/$/, '')}`;
  const query = url.searchParams;
  const listed = query.has('prefix') ? { 's3:prefix': query.get('prefix')! } : undefined;
  if (query.has('list-type')) return call('ListObjects', resource, 's3:ListBucket', listed);
  if (query.has('versions')) return call('ListObjectVersions', resource, 's3:ListBucketVersions', listed);
  if (query.has('delete')) {
    const permissions = [...String(body).matchAll(/<Key>(.*?)<\/Key>(<VersionId>)?/g)].map(([, key, version]) => ({
      action: `s3:DeleteObject${version ? 'Version' : ''}`,
      resource: `${resource}/${key}`,
    }));
    return { operation: 'DeleteObjects', resource, permissions };
  }
  const verb = { GET: 'Get', HEAD: 'Head', PUT: 'Put', DELETE: 'Delete' }[method];
  const action = `s3:${verb === 'Head' ? 'Get' : verb}Object${query.has('versionId') ? 'Version' : ''}`;
  const conditions = Object.entries(headers).filter(([name]) => /^(if-none-match|x-amz-server-side-)/.test(name));
  const context = Object.fromEntries(conditions.map(([name, value]) => [`s3:${name}`, String(value)]));
  return {
    ...call(`${verb}Object`, resource, action, context),
    versionId: answerHeaders['x-amz-version-id'] as string,
  };
}

function jsonCall(service: string, { headers, body, answer, status }: Exchange, { connection, id }: Account): Call {
  const operation = String(headers['x-amz-target']).split('.')[1]!;
  const input = JSON.parse(String(body));
  const arn = (name: string): string => `arn:aws:${service}:${connection.region}:${id}:${name}`;
  const resource = input.KeyId ?? arn(input.QueueUrl?.split('/').at(-1) ?? `parameter${input.Path}`);
  const described = call(operation, resource, `${service}:${operation.replace(/Batch$/, '')}`);
  if (operation !== 'SendMessageBatch' || status !== 200) return described;
  const { Successful = [] } = JSON.parse(String(answer));
  const messages = input.Entries.map((entry: any) => ({
    messageId: Successful.find(({ Id }: any) => Id === entry.Id)?.MessageId,
    group: entry.MessageGroupId,
    dedupe: entry.MessageDeduplicationId,
  }));
  return { ...described, messages };
}

function snsCall({ body }: Exchange): Call {
  const form = new URLSearchParams(String(body));
  const operation = form.get('Action')!;
  return call(operation, form.get('TopicArn')!, `sns:${operation.replace(/Batch$/, '')}`);
}

/** The access key of a role's client is the role's name. */
export function describeExchange(exchange: Exchange, account: Account): Request {
  const [, role = '', service = ''] =
    /Credential=([^/]+)\/\d+\/[^/]+\/(\w+)/.exec(exchange.headers.authorization ?? '') ?? [];
  const { status, answerHeaders } = exchange;
  const requestId = (answerHeaders['x-amzn-requestid'] ?? answerHeaders['x-amz-request-id']) as string | undefined;
  const described =
    service === 's3' ? s3Call(exchange) : service === 'sns' ? snsCall(exchange) : jsonCall(service, exchange, account);
  return { role, service, status, at: Date.now(), requestId, ...described };
}

/** What IAM would have refused, the use of the data key included. */
export async function refusals(account: Account, requests: readonly Request[]): Promise<string[]> {
  const needed = new Map<string, [string, Permission]>();
  for (const { role, permissions } of requests) {
    for (const permission of permissions.flatMap((each) => account.withKey(each))) {
      needed.set(`${role} ${JSON.stringify(permission)}`, [role, permission]);
    }
  }
  const refused: string[] = [];
  for (const [description, [role, permission]] of needed) {
    if (!(await account.allows({ arn: account.roles[role]! }, permission))) refused.push(description);
  }
  return refused;
}
