/** Lets a fixed number of handlers run at once, first come first served. */
export class Slots {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  /** Throws the reason of whichever signal aborts before `work` begins. */
  async use<Value>(signals: readonly AbortSignal[], work: () => Promise<Value>): Promise<Value> {
    for (const signal of signals) signal.throwIfAborted();
    if (this.free > 0) this.free--;
    else await this.turn(signals);
    try {
      for (const signal of signals) signal.throwIfAborted();
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.free++;
    }
  }

  private turn(signals: readonly AbortSignal[]): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiting.delete(admit);
        for (const signal of signals) signal.removeEventListener('abort', giveUp);
      };
      const admit = (): void => {
        leave();
        resolve();
      };
      const giveUp = (): void => {
        leave();
        reject(signals.find(({ aborted }) => aborted)?.reason);
      };
      this.waiting.add(admit);
      for (const signal of signals) signal.addEventListener('abort', giveUp);
    });
  }
}
