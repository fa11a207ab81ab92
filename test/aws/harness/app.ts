// bin/app.ts for any config: `--context config=<module>`.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { App } from 'aws-cdk-lib';
import { RelayStack } from '../../../lib/cdk/index.js';

const app = new App();
const { default: config } = await import(pathToFileURL(resolve(app.node.getContext('config'))).href);
new RelayStack(app, `SealedHandoff${config.policy.digest.slice(-8)}`, { config });
