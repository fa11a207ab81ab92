import { RelayError } from '../errors.js';
import type { Connection } from './connection.js';

/** Whom an IAM role stands for. For the gate, the correlator and the operator, `name` repeats `kind`. */
export interface Identity {
  kind: 'gate' | 'correlator' | 'operator' | 'agent' | 'approver';
  name: string;
}

/** By role ARN. Plain JSON, so that it can be kept beside downloaded logs. */
export type Roles = Record<string, Identity>;

// Each binding leaves one SSM parameter in the stack of its role. So the relay's stack refers to no role of an agent,
// and the list has no size limit.

export function rolesPath(queuePrefix: string): string {
  return `/sealed-handoff/${queuePrefix}roles`;
}

/** The parameter's value is the role's ARN. `binding` tells apart several roles of one identity. */
export function roleParameter(queuePrefix: string, { kind, name }: Identity, binding: string): string {
  return `${rolesPath(queuePrefix)}/${kind}/${name}/${binding}`;
}

/** The roles that are bound now. The correlator and the operator may read them. */
export async function readRoles({ region, queueUrlPrefix }: Connection): Promise<Roles> {
  const { SSMClient, paginateGetParametersByPath } = await import('@aws-sdk/client-ssm');
  const client = new SSMClient({ region });
  const path = rolesPath(queueUrlPrefix.slice(queueUrlPrefix.lastIndexOf('/') + 1));
  const roles: Roles = {};
  try {
    for await (const { Parameters = [] } of paginateGetParametersByPath({ client }, { Path: path, Recursive: true })) {
      for (const { Name = '', Value = '' } of Parameters) {
        const [kind, name] = Name.slice(path.length + 1).split('/');
        roles[Value] = { kind, name } as Identity;
      }
    }
  } catch (cause) {
    const message = `The SSM parameters under ${path} could not be read. Use the operator's role, and try again.`;
    throw new RelayError('store.unavailable', message, { cause });
  } finally {
    client.destroy();
  }
  return roles;
}
