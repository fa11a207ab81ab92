import { existsSync } from 'node:fs';
import { type Connection, readConnection } from '../backends/connection.js';
import { lazily } from '../concurrency.js';
import { RelayError } from '../errors.js';
import { lastUsedPolicy } from '../operations/deployed.js';
import { loadConfig } from '../policy/load.js';
import type { Policy } from '../policy/policy.js';
import { DIGEST_PATTERN, readPolicy } from '../rollout/stored-policy.js';
import type { Context } from './context.js';

/** Undefined on the embedded store. */
export function connectionOf({ local }: Context, { name }: Policy): Connection | undefined {
  const setting = local === undefined ? process.env.SEALED_HANDOFF_CONNECTION : undefined;
  return setting ? readConnection(setting, name) : undefined;
}

/** Finds a policy as a user names it: a file, `deployed`, a digest, or by default the config. Files need no store. */
export function policyFinder(context: Context): (name: string | undefined) => Promise<Policy> {
  const relay = lazily(() => context.relay());
  return async (name) => {
    if (name === undefined) return (await context.definition()).policy;
    if (name !== 'deployed' && (existsSync(name) || !DIGEST_PATTERN.test(name))) return (await loadConfig(name)).policy;
    const { session, policy } = await relay();
    const digest =
      name === 'deployed' ? (connectionOf(context, policy)?.policyDigest ?? (await lastUsedPolicy(session))) : name;
    if (digest !== undefined) return digest === policy.digest ? policy : readPolicy(session, digest);
    throw new RelayError(
      'input.unknown-name',
      'No chain has run on this store, so no policy is deployed. Name a config file.',
    );
  };
}
