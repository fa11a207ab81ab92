import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Duration, type RemovalPolicy, Stage, Validations } from 'aws-cdk-lib';
import { Policy as InlinePolicy, type IRole, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { Policy } from '../policy/policy.js';
import { refuse } from './refuse.js';

type BundleName = 'gate' | 'correlator';

/** This file is lib/cdk/functions.ts in a checkout, and dist/lib/cdk/functions.js once built. */
const BUNDLES = new URL(import.meta.url.endsWith('.ts') ? '../../dist/lambdas/' : '../../lambdas/', import.meta.url);

/** The prebuilt bundle with the policy beside it, so that the two are always deployed together. */
function codeWithPolicy(scope: Construct, name: BundleName, policy: Policy): Code {
  const bundle = fileURLToPath(new URL(`${name}/index.mjs`, BUNDLES));
  if (!existsSync(bundle)) refuse(scope, `${bundle} is missing. Run \`npm run build\` in sealed-handoff.`);
  const stage = Stage.of(scope) ?? refuse(scope, 'a relay must be part of a CDK app.');
  const folder = join(stage.assetOutdir, `sealed-handoff-${name}-${policy.digest.slice(-16)}`);
  mkdirSync(folder, { recursive: true });
  copyFileSync(bundle, join(folder, 'index.mjs'));
  writeFileSync(join(folder, 'policy.json'), JSON.stringify(policy));
  return Code.fromAsset(folder);
}

interface RelayFunctionProps {
  bundle: BundleName;
  policy: Policy;
  connection: string;
  role: IRole;
  memorySize: number;
  timeout: Duration;
  removalPolicy: RemovalPolicy;
}

/** The gate or the correlator. */
export class RelayFunction extends Construct {
  readonly function: LambdaFunction;

  constructor(scope: Construct, id: string, props: RelayFunctionProps) {
    super(scope, id);
    const { bundle, policy, role } = props;
    const logGroup = new LogGroup(this, 'Logs', {
      retention: RetentionDays.THREE_MONTHS,
      removalPolicy: props.removalPolicy,
    });
    // Not a grant: that would go into the role's own stack, which may be one that this stack depends on.
    const logging = new InlinePolicy(this, 'Logging', {
      statements: [
        new PolicyStatement({
          actions: ['logs:CreateLogStream', 'logs:PutLogEvents'],
          resources: [logGroup.logGroupArn],
        }),
      ],
    });
    role.attachInlinePolicy(logging);
    this.function = new LambdaFunction(this, 'Function', {
      description: `The ${bundle} of the relay "${policy.name}"`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      code: codeWithPolicy(this, bundle, policy),
      handler: 'index.handler',
      role,
      logGroup,
      memorySize: props.memorySize,
      timeout: props.timeout,
      environment: { SEALED_HANDOFF_CONNECTION: props.connection, SEALED_HANDOFF_POLICY: '/var/task/policy.json' },
    });
    this.function.node.addDependency(logging);
    Validations.of(this.function).acknowledge({
      id: 'AwsSolutions-L1',
      reason: 'The runtime is pinned to one that the prebuilt bundle supports.',
    });
  }
}
