/** Kept in the file as `user_version`. */
export const SCHEMA_VERSION = 1;
/** Kept in the file as `application_id`, so that someone else's database is never taken for a store. */
export const APPLICATION_ID = 0x53484e44;

export const SCHEMA = `
  CREATE TABLE store.root_key (pem TEXT NOT NULL);

  -- One row for each version. A hidden one was removed or superseded, and can still be read by its version.
  CREATE TABLE store.objects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    version TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('current', 'hidden', 'uploading', 'erasing')),
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL
  );
  CREATE INDEX store.objects_by_key ON objects (key, state);

  -- Rows are appended and emptied, never deleted: a delete lets SQLite move neighbouring rows between pages,
  -- which leaves copies of them that secure_delete does not reach.
  CREATE TABLE store.chunks (id INTEGER PRIMARY KEY, object INTEGER NOT NULL, bytes BLOB NOT NULL);
  CREATE INDEX store.chunks_by_object ON chunks (object);

  -- Only the first message of a group has ready_at: the time from which the group can be received.
  -- A receive therefore never reads past the backlog of a locked group.
  CREATE TABLE store.messages (
    position INTEGER PRIMARY KEY,
    queue TEXT NOT NULL,
    message_group TEXT NOT NULL,
    id TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    visible_at INTEGER NOT NULL,
    ready_at INTEGER,
    receives INTEGER NOT NULL,
    received_at INTEGER,
    receipt TEXT,
    body TEXT NOT NULL
  );
  CREATE INDEX store.messages_by_group ON messages (queue, message_group);
  CREATE INDEX store.ready_groups ON messages (queue, ready_at) WHERE ready_at IS NOT NULL;

  CREATE TABLE store.deduplication (id TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;

  PRAGMA store.application_id = ${APPLICATION_ID};
  PRAGMA store.user_version = ${SCHEMA_VERSION};
`;
