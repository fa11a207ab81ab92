import { App } from 'aws-cdk-lib';
import config from '../examples/bank/relay.config.js';
import { RelayStack } from '../lib/cdk/index.js';

const app = new App();
new RelayStack(app, 'SealedHandoffBank', { config, ephemeral: app.node.tryGetContext('ephemeral') === 'true' });
