import { Aws } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import { deny, unlessRole } from './access/statements.js';
import type { Keys } from './keys.js';

export class Topics extends Construct {
  readonly notices: Topic;
  readonly alarms: Topic;

  constructor(scope: Construct, id: string, { keys, gate }: { keys: Keys; gate: string }) {
    super(scope, id);
    this.notices = new Topic(this, 'Notices', { masterKey: keys.data, enforceSSL: true });
    this.notices.addToResourcePolicy(
      deny('OnlyTheGateNotifies', {
        actions: ['sns:Publish'],
        resources: [this.notices.topicArn],
        conditions: unlessRole(gate),
      }),
    );

    const allowAlarms = (actions: string[], resource: string): PolicyStatement =>
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions,
        resources: [resource],
        conditions: { StringEquals: { 'aws:SourceAccount': Aws.ACCOUNT_ID } },
      });
    this.alarms = new Topic(this, 'Alarms', { masterKey: keys.services, enforceSSL: true });
    this.alarms.addToResourcePolicy(allowAlarms(['sns:Publish'], this.alarms.topicArn));
    keys.services.addToResourcePolicy(allowAlarms(['kms:Decrypt', 'kms:GenerateDataKey*'], '*'));
  }
}
