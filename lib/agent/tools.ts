import type { Contract, Policy } from '../policy/policy.js';
import type { Delivery } from '../wire/delivery.js';
import { own } from '../wire/value.js';
import type { Outcome } from './outcome.js';
import type { Run } from './run.js';

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Contract;
  outcome(input: Record<string, unknown>): Outcome;
}

export function toolsFor(policy: Policy, { agent }: Delivery, run: Run): Tool[] {
  return Object.entries(own(policy.routes, agent) ?? {}).map(([to, route]) => ({
    name: `transfer_to_${to}`,
    description: own(policy.agents, to)?.purpose ?? '',
    parameters: route.context,
    outcome: (context) => run.handoff(to, { context }),
  }));
}
