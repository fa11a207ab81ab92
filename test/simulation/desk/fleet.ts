import { gateHandler } from '../../../lib/gate/lambda.js';
import { gateQueues, serveGate } from '../../../lib/gate/serve.js';
import type { Observation } from '../../../lib/gate/services.js';
import type { RelayDefinition } from '../../../lib/policy/define.js';
import { Courier } from '../../../lib/queues/courier.js';
import { inboxOf } from '../../../lib/wire/keys.js';
import { QUEUE_PREFIX, runFunction } from '../world/event-source.js';
import { backendOf } from '../world/ports.js';
import { type Process, supervise } from '../world/process.js';
import { SECOND } from '../world/timeline.js';
import { handlerOf, performerOf } from './agents.js';
import type { Desk } from './desk.js';
import { ACTIONS, THINKERS } from './policy.js';

/** Gates and workers: pollers, Lambdas, or both at once. */
export class Fleet {
  /** How each running process makes way for its successor. */
  private readonly retirements = new Map<Process, () => void>();

  constructor(private readonly desk: Desk) {
    this.startGates();
    for (const agent of [...THINKERS, 'ledger']) this.startWorkers(agent);
  }

  /** Processes are replaced one by one, so that for a while gates of both policies decide. */
  deploy(definition: RelayDefinition): void {
    const { world, dice } = this.desk;
    this.desk.deployed = definition;
    world.note('deploy', definition.policy.digest.slice(0, 8));
    for (const [process, retire] of this.retirements) process.after(dice.spread(1, 20 * SECOND), retire);
    this.retirements.clear();
  }

  private shape(mostPollers: number): { pollers: number; lambda: boolean } {
    const { kind, dice } = this.desk;
    const lambda = kind === 'aws' && dice.chance(0.5);
    return { lambda, pollers: lambda && dice.chance(0.7) ? 0 : dice.between(1, mostPollers) };
  }

  private gateOptions(process: Process) {
    const { world, kind, deployed } = this.desk;
    const observe = (seen: Observation) => {
      if (seen.type !== 'record') return world.note(seen.type, process.name);
      const { index, kind, decision, reason, turn } = seen.record;
      world.note(`${kind} ${decision}`, `${reason.code} ${turn?.id ?? seen.chain} record ${index} by ${process.name}`);
    };
    return { policy: deployed.policy, backend: backendOf(process, kind, true), clock: process, observe };
  }

  private startGates(): void {
    const { world, deployed } = this.desk;
    const { pollers, lambda } = this.shape(3);
    for (let number = 1; number <= pollers; number++) {
      supervise(world, `gate${number}`, (process) => {
        const options = this.gateOptions(process);
        const courier = new Courier(options.backend, process);
        // Only the length of a poll rests on the kind here, and empty polls would take up most of the simulation's time.
        const stop = serveGate(
          { ...options, courier, backend: { ...options.backend, kind: 'embedded' } },
          process.report,
        );
        this.retirements.set(process, () => void stop(SECOND).then(() => process.crash()));
      });
    }
    if (!lambda) return;
    runFunction(world, 'gate', gateQueues(deployed), async (process) => {
      this.retirements.set(process, () => process.crash());
      return gateHandler(this.gateOptions(process), { queueUrlPrefix: `/${QUEUE_PREFIX}` } as any, (error) =>
        process.report(error),
      );
    });
  }

  private startWorkers(name: string): void {
    const { desk } = this;
    const { pollers, lambda } = this.shape(2);
    for (let number = 1; number <= pollers; number++) {
      supervise(desk.world, `${name}${number}`, async (process) => {
        const relay = await desk.connect(process);
        if (name !== 'ledger')
          relay.agent(name).work(handlerOf(desk, process), { concurrency: desk.dice.pick([1, 10]) });
        else for (const action of ACTIONS) relay.agent(name).perform(action, performerOf(desk, process));
        this.retirements.set(process, () => void relay.close({ grace: '1s' }).then(() => process.crash()));
      });
    }
    if (!lambda) return;
    runFunction(desk.world, name, [inboxOf(name)], async (process) => {
      const perform = Object.fromEntries(ACTIONS.map((action) => [action, performerOf(desk, process)]));
      return (await desk.connect(process))
        .agent(name)
        .lambda(name === 'ledger' ? { perform } : handlerOf(desk, process));
    });
  }
}
