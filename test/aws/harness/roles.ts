import { connect, type Relay, type RelayConfig, type RelayDefinition } from 'sealed-handoff';
import { sendersOf } from '../../../lib/policy/policy.js';
import type { Deployment } from './deployment.js';

export interface Roles<Config extends RelayConfig> {
  /** The connection of an agent, an approver or `operator`. */
  as(role: string): Relay<Config>;
  /** What the connections have reported to `onError`. */
  errors: unknown[];
  close(): Promise<void>;
}

/** A connection for each role, as on AWS, where no two share credentials. */
export async function connectRoles<Config extends RelayConfig>(
  { outputsFile: connection, clientsOf }: Deployment,
  config: RelayDefinition<Config>,
): Promise<Roles<Config>> {
  const errors: unknown[] = [];
  const relays = new Map<string, Relay<Config>>();
  for (const role of sendersOf(config.policy)) {
    relays.set(
      role,
      await connect(config, { connection, clients: clientsOf(role), onError: (error) => errors.push(error) }),
    );
  }
  return {
    as: (role) => relays.get(role)!,
    errors,
    close: async () => void (await Promise.all([...relays.values()].map((relay) => relay.close()))),
  };
}
