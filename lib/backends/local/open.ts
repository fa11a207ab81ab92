import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'libsql';
import { messageOf, RelayError } from '../../errors.js';
import { APPLICATION_ID, SCHEMA, SCHEMA_VERSION } from './schema.js';

export const IN_MEMORY = ':memory:';
export const BUSY_TIMEOUT_MS = 10_000;

/** SQLite gives the WAL the permissions of the file. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // An existing file is never opened here: closing it would drop the locks that this process holds on it.
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const existing = statSync(path);
    if (existing.isFile() && existing.size === 0) chmodSync(path, 0o600);
  }
}

function numberFrom(sqlite: Sqlite.Database, sql: string): number {
  return (sqlite.prepare(sql).raw().get([]) as [number])[0];
}

/** Refuses a file that is neither blank nor a store that this release reads. Call it in a transaction. */
function isBlank(sqlite: Sqlite.Database, path: string): boolean {
  if (numberFrom(sqlite, 'SELECT count(*) FROM store.sqlite_schema') === 0) return true;
  if (numberFrom(sqlite, 'PRAGMA store.application_id') !== APPLICATION_ID) {
    throw new RelayError('store.unavailable', `${path} is another program's database. Give the store its own path.`);
  }
  const version = numberFrom(sqlite, 'PRAGMA store.user_version');
  if (version > SCHEMA_VERSION) {
    throw new RelayError(
      'format.newer',
      `The store ${path} has schema ${version}, and this release reads schema ${SCHEMA_VERSION}. Upgrade sealed-handoff here.`,
    );
  }
  return false;
}

/** When several processes switch at once, SQLite refuses all but one without waiting for its busy timeout. */
function switchToWal(sqlite: Sqlite.Database): void {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      sqlite.exec('PRAGMA store.journal_mode = WAL');
      return;
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY' || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

function createSchema(sqlite: Sqlite.Database): void {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  sqlite.exec(SCHEMA);
  sqlite.prepare('INSERT INTO root_key VALUES (?)').run([privateKey.export({ type: 'pkcs8', format: 'pem' })]);
}

/**
 * The store is attached to an empty connection, because libsql keeps a connection's own file open until its last
 * statement is garbage-collected, whereas detaching closes the file at once.
 */
export function openSqlite(path: string): Sqlite.Database {
  const sqlite = new Sqlite(IN_MEMORY);
  try {
    if (path !== IN_MEMORY) createPrivately(path);
    sqlite.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    sqlite.prepare('ATTACH ? AS store').run([path]);
  } catch (error) {
    sqlite.close();
    throw unopenable(path, error);
  }
  try {
    const wasBlank = sqlite.transaction(() => isBlank(sqlite, path))();
    switchToWal(sqlite);
    // With a WAL, NORMAL loses nothing when a process dies, and stays consistent when the machine does.
    sqlite.exec(`
      PRAGMA store.synchronous = NORMAL;
      PRAGMA store.secure_delete = ON;
      PRAGMA store.cache_size = -16000;
      PRAGMA store.journal_size_limit = ${64 * 1024 * 1024};
      PRAGMA wal_autocheckpoint = 4000;
    `);
    if (wasBlank) sqlite.transaction(() => isBlank(sqlite, path) && createSchema(sqlite)).immediate();
    return sqlite;
  } catch (error) {
    closeSqlite(sqlite);
    throw error instanceof RelayError ? error : unopenable(path, error);
  }
}

export function closeSqlite(sqlite: Sqlite.Database): void {
  sqlite.exec('DETACH store');
  sqlite.close();
}

function unopenable(path: string, cause: unknown): RelayError {
  return new RelayError(
    'store.unavailable',
    `The embedded store ${path} cannot be opened (${messageOf(cause)}). Give it the path of a file of its own, in a folder that you may write.`,
    { cause },
  );
}
