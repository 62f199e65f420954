import { checksumSql, WRITER_GUARD } from './functions.js';

// These three are parts of released migrations, and so cannot change.
const SEARCH_TABLES = `
  CREATE VIRTUAL TABLE words USING fts5 (
    head, body, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
  );
  CREATE TABLE vectors (record INTEGER PRIMARY KEY REFERENCES records, data BLOB NOT NULL) STRICT;
  CREATE TABLE unembedded (
    urgency INTEGER NOT NULL,
    record INTEGER NOT NULL,
    PRIMARY KEY (urgency, record)
  ) STRICT, WITHOUT ROWID;`;
const SKETCHES = `
  -- The signs of the vectors of 256 neighbouring record keys. Any change to a vector voids its block.
  CREATE TABLE sketches (block INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;
  CREATE TRIGGER vector_added AFTER INSERT ON vectors
    BEGIN DELETE FROM sketches WHERE block = new.record >> 8; END;
  CREATE TRIGGER vector_removed AFTER DELETE ON vectors
    BEGIN DELETE FROM sketches WHERE block = old.record >> 8; END;`;
const WORD_INDEX_SETTINGS = `
  -- One segment for each batch of an import, and fewer merges of them.
  INSERT INTO words (words, rank) VALUES ('hashsize', 16777216), ('automerge', 8);`;

/** Creates the tables that serve search, empty. */
export const DERIVED_SCHEMA = SEARCH_TABLES + SKETCHES + WORD_INDEX_SETTINGS;

export const MAY_OPEN_TURN = "tag IN ('user', 'task', 'notice', 'plan', 'goal')";

/** Step N takes a store from format N-1 to format N. A released step is never edited; a change is a new step. */
export const MIGRATIONS: readonly string[] = [
  `
  -- Originals, compressed and content-addressed. Parts let a large one be written and read as a stream.
  CREATE TABLE blobs (
    key INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    bytes INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE blob_parts (
    blob INTEGER NOT NULL REFERENCES blobs ON DELETE CASCADE,
    part INTEGER NOT NULL,
    deflated BLOB NOT NULL,
    PRIMARY KEY (blob, part)
  ) STRICT;

  -- tag is a message's role, a note's kind, 'command' or 'state'. text is a command's command line.
  -- fields holds the record's other fields as JSON. A command's verdict is derived from its exit code and output.
  CREATE TABLE records (
    key INTEGER PRIMARY KEY,
    id BLOB NOT NULL UNIQUE,
    tag TEXT NOT NULL,
    at INTEGER,
    verdict TEXT,
    blob INTEGER REFERENCES blobs,
    fields TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX records_by_blob ON records (blob) WHERE blob IS NOT NULL;

  -- base says which history goes before the thread's own; linked is set once that history was found.
  CREATE TABLE threads (
    key INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    id TEXT NOT NULL,
    cwd TEXT,
    title TEXT,
    parent TEXT,
    provider TEXT,
    clone_of TEXT,
    base TEXT,
    linked INTEGER NOT NULL DEFAULT 0,
    unused INTEGER NOT NULL DEFAULT 0,
    active_at INTEGER,
    UNIQUE (id, host)
  ) STRICT;
  CREATE TABLE workspaces (
    workspace TEXT NOT NULL,
    thread INTEGER NOT NULL REFERENCES threads,
    PRIMARY KEY (workspace, thread)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE entries (
    thread INTEGER NOT NULL REFERENCES threads,
    position INTEGER NOT NULL,
    record INTEGER NOT NULL REFERENCES records,
    live INTEGER NOT NULL,
    is_state INTEGER NOT NULL,
    PRIMARY KEY (thread, position)
  ) STRICT, WITHOUT ROWID;
  CREATE UNIQUE INDEX entries_by_record ON entries (record, thread);
  CREATE INDEX state_entries ON entries (thread, position) WHERE is_state;

  -- What the filters did to each output that went through run, filter or serve. details is JSON.
  CREATE TABLE ledger (
    record INTEGER PRIMARY KEY REFERENCES records,
    filter TEXT NOT NULL,
    bytes_in INTEGER NOT NULL,
    bytes_out INTEGER NOT NULL,
    details TEXT NOT NULL
  ) STRICT;

  -- All below is a cache or is derived from the above.
  CREATE TABLE transcripts (
    host TEXT NOT NULL,
    id TEXT NOT NULL,
    workspace TEXT,
    signature TEXT,
    cursor TEXT,
    PRIMARY KEY (host, id)
  ) STRICT;
  ${SEARCH_TABLES}
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
  `,
  `
  -- What forget removed: the ids of records, and hashes that stand for threads and titles. after is the record that
  -- one followed, and cause the ref or thread that the user named.
  CREATE TABLE forgotten (id BLOB PRIMARY KEY, after BLOB, cause TEXT NOT NULL) STRICT, WITHOUT ROWID;
  -- Threads that were started in or below these folders are not imported.
  CREATE TABLE excluded (folder TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  `,
  `
  ${SKETCHES}
  CREATE INDEX records_by_tag ON records (tag, at);
  CREATE INDEX failures_by_time ON records (at) WHERE verdict = 'failed';
  ${WORD_INDEX_SETTINGS}
  `,
  `
  -- Every read goes over all of these, and the table's rows are long with their cursors.
  CREATE INDEX transcripts_as_seen ON transcripts (host, id, workspace, signature);
  `,
  `
  ALTER TABLE threads ADD COLUMN branch TEXT;
  ALTER TABLE threads ADD COLUMN automated INTEGER NOT NULL DEFAULT 0;
  -- The version of the host's reader that last read the whole transcript.
  ALTER TABLE threads ADD COLUMN reader INTEGER;
  INSERT INTO settings SELECT 'unchecked user messages', '' FROM records WHERE tag = 'user' LIMIT 1;

  -- An update refreshes a row's checksum, unless it was already wrong: an update must not hide damage.
  ALTER TABLE records ADD COLUMN checksum INTEGER;
  -- A summary that does not match its digest gets no checksum. U+FFFD may replace a lone surrogate that was hashed.
  UPDATE records SET checksum = ${checksumSql()} WHERE NOT iif(
    tag = 'state' AND json_valid(fields) AND NOT instr(text, char(0xfffd)),
    fields ->> 'kind' IS 'text' AND fields ->> 'copy' IS NULL AND fields ->> 'digest' IS NOT 'sha256:' || sha256(text),
    FALSE
  );
  INSERT INTO settings SELECT 'last key before checksums', key FROM records ORDER BY key DESC LIMIT 1;
  CREATE TRIGGER record_changed AFTER UPDATE OF id, tag, at, fields, text ON records
    WHEN old.checksum = ${checksumSql('old.')}
    BEGIN UPDATE records SET checksum = ${checksumSql()} WHERE key = new.key; END;

  -- Every import fires one of these triggers, so it fails in a release that only knows an earlier format.
  CREATE TRIGGER guard_records BEFORE INSERT ON records BEGIN SELECT "${WRITER_GUARD}"(); END;
  CREATE TRIGGER guard_threads BEFORE INSERT ON threads BEGIN SELECT "${WRITER_GUARD}"(); END;
  CREATE TRIGGER guard_transcripts BEFORE INSERT ON transcripts BEGIN SELECT "${WRITER_GUARD}"(); END;

  -- This setting tells kept-out.ts to rewrite its file.
  REPLACE INTO settings VALUES ('kept out changed', '');
  CREATE TRIGGER forgotten_added AFTER INSERT ON forgotten BEGIN REPLACE INTO settings VALUES ('kept out changed', ''); END;
  CREATE TRIGGER forgotten_lifted AFTER DELETE ON forgotten BEGIN REPLACE INTO settings VALUES ('kept out changed', ''); END;
  CREATE TRIGGER excluded_added AFTER INSERT ON excluded BEGIN REPLACE INTO settings VALUES ('kept out changed', ''); END;
  CREATE TRIGGER excluded_lifted AFTER DELETE ON excluded BEGIN REPLACE INTO settings VALUES ('kept out changed', ''); END;

  -- Derived: the checks in a command and how they ended. details is JSON.
  CREATE TABLE checks (
    record INTEGER PRIMARY KEY,
    at INTEGER,
    stashes INTEGER NOT NULL,
    wrapped INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    details TEXT NOT NULL
  ) STRICT;
  CREATE INDEX checks_by_time ON checks (at, stashes, wrapped, failed);
  CREATE TRIGGER check_redated AFTER UPDATE OF at ON records
    BEGIN UPDATE checks SET at = new.at WHERE record = new.key; END;
  -- The commands whose verdicts and checks are to be derived again.
  CREATE TABLE unjudged (record INTEGER PRIMARY KEY) STRICT;
  INSERT INTO unjudged SELECT key FROM records WHERE tag = 'command';

  -- A cache of each thread's overview, as JSON. A change to the thread's entries or records deletes its row.
  CREATE TABLE overviews (thread INTEGER PRIMARY KEY REFERENCES threads ON DELETE CASCADE, overview TEXT NOT NULL) STRICT;
  CREATE TRIGGER overview_of_thread AFTER UPDATE OF active_at, cwd ON threads
    BEGIN DELETE FROM overviews WHERE thread = old.key; END;
  CREATE TRIGGER overview_of_record AFTER UPDATE OF tag, text, fields, blob ON records
    BEGIN DELETE FROM overviews WHERE thread IN (SELECT thread FROM entries WHERE record = old.key); END;

  -- A row of forgotten with an id of 32 bytes is the mark of a wiped secret. This setting tells when to read them again.
  CREATE TRIGGER mark_added AFTER INSERT ON forgotten WHEN length(new.id) = 32
    BEGIN DELETE FROM settings WHERE name = 'secret marks'; INSERT INTO settings VALUES ('secret marks', hex(randomblob(8))); END;
  CREATE TRIGGER mark_lifted AFTER DELETE ON forgotten WHEN length(old.id) = 32
    BEGIN UPDATE settings SET value = hex(randomblob(8)) WHERE name = 'secret marks'; END;
  -- The records whose words and vectors may hold a secret: one that was wiped, or one that earlier patterns missed.
  CREATE TABLE unindexed (record INTEGER PRIMARY KEY, wiped INTEGER NOT NULL) STRICT;
  -- Earlier releases indexed memoryctl's own results in some hosts, so every tool result is indexed again.
  INSERT INTO unindexed SELECT key, tag = 'tool' FROM records;

  -- What tells each workspace from others, and the project that follows from that and the links. remote is a hash.
  CREATE TABLE projects (
    workspace TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    folder_id TEXT,
    git_id TEXT,
    remote TEXT,
    roots TEXT,
    roots_read INTEGER NOT NULL DEFAULT 0,
    tip TEXT,
    stamp TEXT,
    seen_at INTEGER NOT NULL DEFAULT 0,
    replaced_at INTEGER
  ) STRICT;
  INSERT INTO projects (workspace, project) SELECT workspace, workspace
    FROM (SELECT workspace FROM workspaces UNION SELECT workspace FROM transcripts) WHERE workspace IS NOT NULL;
  CREATE TABLE links (workspace TEXT NOT NULL, other TEXT NOT NULL, kind TEXT NOT NULL, UNIQUE (workspace, other, kind)) STRICT;
  CREATE TABLE worktrees (workspace TEXT NOT NULL, folder TEXT NOT NULL, UNIQUE (workspace, folder)) STRICT;
  CREATE INDEX workspaces_by_thread ON workspaces (thread);

  -- The size of each text that a hook added to a thread's context.
  CREATE TABLE notices (
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (thread, at, kind)
  ) STRICT, WITHOUT ROWID;

  -- The records that may open a turn. Looking for a turn's ends then reads none of the records between them.
  CREATE INDEX turn_openers ON records (key) WHERE ${MAY_OPEN_TURN};

  -- Derived: the secrets in the user's messages and in pins, which are masked wherever they are repeated.
  CREATE TABLE known_secrets (record INTEGER NOT NULL, secret TEXT NOT NULL, PRIMARY KEY (record, secret)) STRICT, WITHOUT ROWID;
  CREATE TRIGGER overview_of_secret AFTER INSERT ON known_secrets BEGIN DELETE FROM overviews; END;
  `,
];
