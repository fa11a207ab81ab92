const REQUESTS_AT_ONCE = 32;

/** Maps in order with a bounded number in flight. After a failure it starts no more, and throws once the rest settle. */
export async function inParallel<Item, Output>(
  items: readonly Item[],
  work: (item: Item, index: number) => Promise<Output>,
  limit: number = REQUESTS_AT_ONCE,
): Promise<Output[]> {
  const outputs: Output[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      try {
        outputs[index] = await work(item, index);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, lane));
  if (failures.length > 0) throw failures[0];
  return outputs;
}

/** Loads at first use. A failure is not kept, so the next use tries again. */
export function lazily<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
  reject(error: unknown): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value = void>(): Deferred<Value> {
  const settle: Partial<Deferred<Value>> = {};
  settle.promise = new Promise<Value>((resolve, reject) => Object.assign(settle, { resolve, reject }));
  return settle as Deferred<Value>;
}

type AbortCallback = (reason: unknown) => void;

const abortCallbacks = new WeakMap<AbortSignal, Set<AbortCallback>>();

function callAll(this: AbortSignal): void {
  for (const callback of abortCallbacks.get(this) ?? []) callback(this.reason);
}

/**
 * Calls back when one of the signals aborts, until the returned function is called. Thousands of waits may share a
 * signal, so they share one listener: Node warns past ten, and `AbortSignal.any` leaks on Node 20.
 */
export function onAbort(signals: readonly AbortSignal[], callback: AbortCallback): () => void {
  for (const signal of signals) {
    abortCallbacks.set(signal, (abortCallbacks.get(signal) ?? new Set()).add(callback));
    signal.addEventListener('abort', callAll);
  }
  return () => {
    for (const signal of signals) {
      const callbacks = abortCallbacks.get(signal);
      if (callbacks?.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', callAll);
    }
  };
}
