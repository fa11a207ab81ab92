import { spawnSync } from 'node:child_process';
import { Stack } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { expect, it } from 'vitest';
import { Relay, RelayStack } from '../../lib/cdk/index.js';
import { desk, newApp, newFunction, synth } from '../cdk/apps.js';

it('makes templates in which cfn-lint finds nothing', () => {
  const app = newApp();
  new RelayStack(app, 'Standard', { config: desk });
  new RelayStack(app, 'Ephemeral', { config: desk, ephemeral: true });
  const base = new Stack(app, 'Base');
  const relay = new Relay(new Stack(app, 'Shared'), 'Relay', {
    config: desk,
    key: new Key(base, 'Key'),
    trail: { existing: { bucket: new Bucket(base, 'Logs') } },
  });
  relay.agent('ledger').bind(newFunction(new Stack(app, 'Agents'), 'Ledger'));
  const templates = synth(app).stacks.map(({ templateFullPath }) => templateFullPath);

  // W3005 is a DependsOn that a reference already implies, which the CDK writes everywhere.
  const lint = spawnSync(process.env.CFN_LINT || 'cfn-lint', ['--ignore-checks', 'W3005', '--', ...templates], {
    encoding: 'utf8',
  });
  expect(lint.error, 'Install cfn-lint, or set CFN_LINT to its path').toBeUndefined();
  expect({ status: lint.status, output: lint.stdout.trim() }).toEqual({ status: 0, output: '' });
});
