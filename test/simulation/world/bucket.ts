import type { Creation, StoredObject } from '../../../lib/backends/ports.js';

interface Version extends StoredObject {
  hidden?: boolean;
}

/** A versioned bucket that answers at once, and remembers everything that was ever written to it. */
export class Bucket {
  readonly history: { key: string; body: Buffer }[] = [];
  readonly versions = new Map<string, Version[]>();
  private readonly watchers = new Map<string, Set<() => void>>();

  /** Keys that match `unconditional` are overwritten, as if the create-only condition had been left out. */
  constructor(private readonly unconditional?: RegExp) {}

  create(key: string, body: Buffer): Creation {
    const existing = this.get(key);
    if (existing?.body.equals(body)) return { created: true, version: existing.version };
    if (existing && !this.unconditional?.test(key)) return { created: false, existing };
    const version = `v${this.history.push({ key, body })}`;
    this.versions.set(key, [...(this.versions.get(key) ?? []), { body, version }]);
    for (const notify of this.watchers.get(key) ?? []) notify();
    this.watchers.delete(key);
    return { created: true, version, requestId: `put-${version}` };
  }

  get(key: string, version?: string): StoredObject | undefined {
    const versions = this.versions.get(key) ?? [];
    if (version !== undefined) return versions.find((stored) => stored.version === version);
    return versions.at(-1)?.hidden ? undefined : versions.at(-1);
  }

  whenCreated(key: string, notify: () => void): void {
    if (this.get(key)) notify();
    else this.watchers.set(key, (this.watchers.get(key) ?? new Set()).add(notify));
  }

  /** A delivery is named by a salted digest, which no seed fixes. Those come in the order of their writing. */
  list(prefix: string, after = ''): string[] {
    const found = this.under(prefix).filter((key) => key > after && this.get(key));
    return prefix.startsWith('deliveries/') ? found : found.sort();
  }

  under(prefix: string): string[] {
    return [...this.versions.keys()].filter((key) => key.startsWith(prefix));
  }

  remove(key: string): void {
    const current: Version | undefined = this.get(key);
    if (current) current.hidden = true;
  }

  destroy(key: string): number {
    const count = this.versions.get(key)?.length ?? 0;
    this.versions.delete(key);
    return count;
  }

  purge(prefix: string): string[] {
    return this.under(prefix).flatMap((key) => Array(this.destroy(key)).fill(key));
  }
}
