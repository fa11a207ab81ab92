import type { Relay } from '../agent/relay.js';
import { OPERATOR } from '../wire/ids.js';

/** Who a console acts as. */
export interface Identity {
  relay: string;
  store: 'aws' | 'embedded';
  agents: string[];
  /** The names that it may vote under. */
  voters: string[];
  /** The one that the person chose when starting it. */
  as?: string;
  /** False where it has an approver's role, to which all but approvals is forbidden. */
  operates: boolean;
}

/** On AWS one role is one identity. The embedded store has no roles, so there the person chooses. */
export function identify(relay: Relay, as: string | undefined): Identity {
  const { name, agents, approvers } = relay.policy;
  const voter = relay.approver(as ?? OPERATOR).name;
  const common = { relay: name, agents: Object.keys(agents), as };
  return relay.session.backend.kind === 'embedded'
    ? { ...common, store: 'embedded', voters: [...Object.keys(approvers), OPERATOR], operates: true }
    : { ...common, store: 'aws', voters: [voter], operates: voter === OPERATOR };
}
