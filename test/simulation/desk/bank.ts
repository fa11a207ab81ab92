import type { Permit } from '../../../lib/agent/permit.js';
import { pause } from '../../../lib/clock.js';
import { Dice } from '../world/dice.js';
import type { Process } from '../world/process.js';
import { SECOND } from '../world/timeline.js';
import type { World } from '../world/world.js';

export type Entry = Pick<Permit, 'id' | 'chain' | 'action' | 'target' | 'idempotencyKey' | 'approvedBy' | 'params'>;

/** The system that is written to. It honours idempotency keys for `credit`, and has none for `wire`. */
export class Bank {
  readonly entries: Entry[] = [];
  private readonly underWay = new Set<{ chain: string; process: Process }>();
  private readonly dice: Dice;

  constructor(private readonly world: World) {
    this.dice = new Dice(world.seed, 'bank');
  }

  isBusyWith(chain: string): boolean {
    return [...this.underWay].some((write) => write.chain === chain && write.process.alive);
  }

  async perform(process: Process, permit: Permit, note: string): Promise<unknown> {
    const { dice, world } = this;
    const write = { chain: permit.chain, process };
    this.underWay.add(write);
    try {
      await pause(process, dice.spread(1, dice.chance(0.1) ? 50 * SECOND : 100));
      if (permit.params.cents === 13) return permit.refuse('account.closed');
      if (dice.chance(0.08)) throw new Error('The bank did not answer.');
      const isKnown =
        permit.action === 'credit' && this.entries.some((entry) => entry.idempotencyKey === permit.idempotencyKey);
      if (!isKnown) this.entries.push(permit);
      world.note(isKnown ? 'write-replayed' : 'write', `${process.name} ${permit.action} ${permit.id}`);
      await pause(process, dice.between(1, 50));
      if (dice.chance(0.08)) throw new Error('The answer of the bank was lost.');
      return { note };
    } finally {
      this.underWay.delete(write);
    }
  }
}
