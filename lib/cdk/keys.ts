import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import { type IKey, Key, type KeyProps, KeySpec, KeyUsage } from 'aws-cdk-lib/aws-kms';
import { Construct } from 'constructs';
import { deny, unlessRole } from './access/statements.js';
import { refuse } from './refuse.js';

interface KeysProps {
  own: IKey | undefined;
  gate: IRole;
  removalPolicy: RemovalPolicy;
}

export class Keys extends Construct {
  readonly data: IKey;
  readonly signing: Key;
  /** For alarms and trail logs, which AWS services write and so need a statement in the key's policy. */
  readonly services: Key;

  constructor(scope: Construct, id: string, { own, gate, removalPolicy }: KeysProps) {
    super(scope, id);
    if (own && 'aliasName' in own) {
      refuse(scope, '`key` is an alias, on which IAM cannot grant access. Pass the key itself, or Key.fromKeyArn().');
    }
    const pendingWindow = removalPolicy === RemovalPolicy.DESTROY ? Duration.days(7) : undefined;
    const make = (name: string, props: KeyProps): Key =>
      new Key(this, name, { description: `${this.node.path}/${name}`, removalPolicy, pendingWindow, ...props });

    this.data = own ?? make('Data', { enableKeyRotation: true });
    // An imported key's policy is out of reach, and without the statement every alarm would fail in silence.
    this.services = this.data instanceof Key ? this.data : make('Services', { enableKeyRotation: true });
    this.signing = make('Signing', { keySpec: KeySpec.ECC_NIST_P256, keyUsage: KeyUsage.SIGN_VERIFY });
    this.signing.addToResourcePolicy(
      deny('OnlyTheGateSigns', { actions: ['kms:Sign'], resources: ['*'], conditions: unlessRole(gate.roleArn) }),
    );
  }
}
