import { readFileSync } from 'node:fs';
import { openAws } from '../lib/backends/aws/index.js';
import { readConnection } from '../lib/backends/connection.js';
import { systemClock as clock } from '../lib/clock.js';
import { gateHandler } from '../lib/gate/lambda.js';
import type { Policy } from '../lib/policy/policy.js';

const policy: Policy = JSON.parse(readFileSync(process.env.SEALED_HANDOFF_POLICY ?? '', 'utf8'));
const connection = readConnection(process.env.SEALED_HANDOFF_CONNECTION ?? '', policy.name);
const backend = openAws(connection, { clock });

export const handler: ReturnType<typeof gateHandler> = gateHandler(
  { policy, backend, clock },
  connection,
  console.error,
);
