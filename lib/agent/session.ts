import { setMaxListeners } from 'node:events';
import type { Backend } from '../backends/ports.js';
import { Log } from '../chain/log.js';
import type { Clock } from '../clock.js';
import { lazily } from '../concurrency.js';
import { RelayError } from '../errors.js';
import type { Observation } from '../gate/services.js';
import type { Policy } from '../policy/policy.js';
import { Courier } from '../queues/courier.js';
import { Verifier } from '../wire/signature.js';
import type { Inbox } from './inbox.js';

export interface SessionOptions {
  policy: Policy;
  backend: Backend;
  clock: Clock;
  hostsGate: boolean;
  report(error: unknown): void;
  observe?(observation: Observation): void;
}

type Stop = (graceMs: number) => Promise<void>;

/** What the agents, approvers and tools of one `connect` share. */
export class Session {
  readonly policy: Policy;
  readonly backend: Backend;
  readonly clock: Clock;
  readonly courier: Courier;
  readonly report: (error: unknown) => void;
  readonly verifier: () => Promise<Verifier>;
  readonly log: () => Promise<Log>;
  /** Each running worker, with the function that stops it. */
  readonly workers = new Map<Inbox, Stop>();
  private readonly closer = new AbortController();
  private gate: Promise<Stop | undefined> | undefined;
  private closing: Promise<void> | undefined;

  constructor(private readonly options: SessionOptions) {
    const { policy, backend, clock, report } = options;
    this.policy = policy;
    this.backend = backend;
    this.clock = clock;
    this.report = report;
    this.courier = new Courier(backend, clock);
    this.verifier = lazily(async () => new Verifier(policy.name, await backend.signer.publicKey()));
    this.log = lazily(async () => new Log(backend.objects, await this.verifier()));
    setMaxListeners(0, this.closer.signal);
  }

  /** Aborts once the workers have drained, and nothing more will be answered. */
  get closed(): AbortSignal {
    return this.closer.signal;
  }

  /**
   * Called before anything that needs a decision. A process that only reads, as `trace` does, never runs a gate.
   * It resolves once this connection's policy is in force, and never rejects.
   */
  activate(): Promise<unknown> | undefined {
    this.closed.throwIfAborted();
    if (!this.options.hostsGate) return undefined;
    const { policy, backend, clock, courier, report } = this;
    this.gate ??= import('../gate/host.js')
      .then(({ hostGate }) => hostGate({ policy, backend, clock, courier, observe: this.options.observe }, report))
      .catch((error: unknown) => void report(error));
    return this.gate;
  }

  close(graceMs: number): Promise<void> {
    this.closing ??= this.shutDown(graceMs);
    return this.closing;
  }

  private async shutDown(graceMs: number): Promise<void> {
    while (this.workers.size > 0) await Promise.all([...this.workers.values()].map((stop) => stop(graceMs)));
    this.closer.abort(
      new RelayError('relay.closed', 'The relay is closed. Its chains go on: connect again to follow them.'),
    );
    await (await this.gate)?.(graceMs);
    await this.backend.close();
  }
}
