import { setImmediate } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';
import type Sqlite from 'libsql';
import { messageOf, RelayError } from '../../errors.js';
import { closedError } from '../refusals.js';
import { BUSY_TIMEOUT_MS, closeSqlite, openSqlite } from './open.js';

/** No boolean: libsql aborts the process on one. */
type Bound = string | number | Buffer | null;
type FaultCode = 'store.unavailable' | 'queue.unavailable';

interface PendingWrite {
  /** Does the work, and returns what acknowledges it. */
  apply(): () => void;
  fail(cause: unknown): void;
}

/** One process's connection to the store. No transaction outlasts a turn of the event loop. */
export class Database {
  private readonly sqlite: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement<unknown[]>>();
  private pending: PendingWrite[] = [];
  private open = true;

  constructor(readonly path: string) {
    this.sqlite = openSqlite(path);
  }

  get closed(): boolean {
    return !this.open;
  }

  // Use each SQL text with only one of these three: after `all`, libsql's `get` keeps the earlier arguments.

  row<Row>(sql: string, ...values: Bound[]): Row | undefined {
    return this.statement(sql).get(values) as Row | undefined;
  }

  rows<Row>(sql: string, ...values: Bound[]): Row[] {
    return this.statement(sql).all(values) as Row[];
  }

  run(sql: string, ...values: Bound[]): Sqlite.RunResult {
    return this.statement(sql).run(values);
  }

  read<Result>(code: FaultCode, work: () => Result): Result {
    if (this.closed) throw closedError();
    try {
      return work();
    } catch (error) {
      throw this.fault(code, error);
    }
  }

  /**
   * Resolves once `work` is committed. The writes of one turn of the event loop share a transaction, which makes each
   * cheaper under load and keeps a busy loop of them from starving timers. `work` must not throw to refuse something.
   */
  write<Result>(code: FaultCode, work: () => Result): Promise<Result> {
    if (this.closed) return Promise.reject(closedError());
    return new Promise((resolve, reject) => {
      if (this.pending.length === 0) setImmediate(() => this.commit());
      this.pending.push({
        apply: () => {
          const result = work();
          return () => resolve(result);
        },
        fail: (cause) => reject(this.fault(code, cause)),
      });
    });
  }

  /** Until the WAL is emptied, it and the file both hold pages as they were before an erasure. */
  async emptyWal(): Promise<void> {
    const deadline = performance.now() + BUSY_TIMEOUT_MS;
    const checkpoint = (): { busy: number } | undefined => this.row('PRAGMA store.wal_checkpoint(TRUNCATE)');
    while (this.read('store.unavailable', checkpoint)?.busy) {
      if (performance.now() > deadline) {
        throw new RelayError(
          'store.unavailable',
          `Another program is holding ${this.path} open, so erased bytes remain in its WAL. Close it and erase again.`,
        );
      }
      await sleep(10);
    }
  }

  close(): void {
    if (this.closed) return;
    this.open = false;
    this.commit();
    this.statements.clear();
    closeSqlite(this.sqlite);
  }

  private commit(): void {
    const writes = this.pending;
    if (writes.length === 0) return;
    this.pending = [];
    try {
      this.sqlite.exec('BEGIN IMMEDIATE');
      const acknowledgements = writes.map((write) => write.apply());
      this.sqlite.exec('COMMIT');
      for (const acknowledge of acknowledgements) acknowledge();
    } catch (error) {
      for (const write of writes) write.fail(error);
      if (this.sqlite.inTransaction) this.sqlite.exec('ROLLBACK');
    }
  }

  private statement(sql: string): Sqlite.Statement<unknown[]> {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.sqlite.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }

  private fault(code: FaultCode, cause: unknown): RelayError {
    // A statement that failed is not reset, and would run again with its old arguments.
    this.statements.clear();
    return new RelayError(
      code,
      `The embedded store ${this.path} failed (${messageOf(cause)}). Check that its disk has room and that no other program has locked it.`,
      { cause },
    );
  }
}
