import type { Objects } from '../backends/ports.js';
import { RelayError } from '../errors.js';
import type { Policy } from '../policy/policy.js';
import { keys } from '../wire/keys.js';
import { Gate } from './gate.js';
import { serveGate } from './serve.js';
import { type GateOptions, type Observation, storePolicy } from './services.js';

type Report = (error: unknown) => void;

/** Joining with a config is the embedded store's `cdk deploy`. */
async function deploy(objects: Objects, policy: Policy): Promise<void> {
  const digest = Buffer.from(policy.digest);
  if ((await objects.get(keys.deployedPolicy))?.body.equals(digest)) return;
  await storePolicy(objects, policy);
  await objects.remove(keys.deployedPolicy);
  await objects.create(keys.deployedPolicy, digest);
}

/** Otherwise a process that has been running since before a rule was added would go on deciding without it. */
function deployedGate(options: GateOptions): () => Promise<Gate> {
  const { objects } = options.backend;
  let current = { digest: options.policy.digest, gate: new Gate(options) };
  return async () => {
    const digest = (await objects.get(keys.deployedPolicy))?.body.toString();
    if (digest === current.digest) return current.gate;
    const stored = digest && (await objects.get(keys.policy(digest)));
    if (!stored)
      throw new RelayError('store.unavailable', 'Another process is changing the policy. The message will come again.');
    current = { digest, gate: new Gate({ ...options, policy: JSON.parse(stored.body.toString()) }) };
    return current.gate;
  };
}

/** Nobody subscribes to the embedded store's notices, so an unknown write would look like a hang. */
function reportUnknownWrites(observation: Observation, report: Report): void {
  if (observation.type !== 'record' || observation.record.decision !== 'unknown') return;
  const { message, remedy } = observation.record.reason;
  report(new RelayError('write.unknown', `${message}. Its caller waits. ${remedy}`));
}

/** Runs a connection's own gate. On the embedded store, the config that joined last is the policy of every process. */
export async function hostGate(options: GateOptions, report: Report): Promise<(graceMs: number) => Promise<void>> {
  if (options.backend.kind !== 'embedded') return serveGate(options, report);
  await deploy(options.backend.objects, options.policy);
  const observe = (observation: Observation): void => {
    reportUnknownWrites(observation, report);
    options.observe?.(observation);
  };
  const gate = deployedGate({ ...options, observe });
  return serveGate(options, report, { handle: async (queue, message) => (await gate()).handle(queue, message) });
}
