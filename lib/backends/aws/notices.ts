import { PublishBatchCommand, SNSClient } from '@aws-sdk/client-sns';
import { numbered } from './batch.js';
import type { Publish } from './queues.js';
import { clientSettings, type Session } from './session.js';

export function snsPublisher(
  session: Session,
  sns: SNSClient = session.own(new SNSClient(clientSettings(session.connection))),
): Publish {
  return (bodies) =>
    sns.send(
      new PublishBatchCommand({
        TopicArn: session.connection.noticeTopic,
        PublishBatchRequestEntries: numbered(bodies.map((body) => ({ Message: body }))),
      }),
    );
}
