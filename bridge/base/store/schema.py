"""The store's format. A released step never changes: to change the format, append one."""

import sqlite3

APPLICATION_ID = 0x4D4C4E4B  # "MLNK"


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Take all the steps from that version in one transaction, so that a failure changes nothing."""
    with db:
        db.executescript(
            f"BEGIN IMMEDIATE; {';'.join(MIGRATIONS[version:])};"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)};"
        )


# Step n takes a file from version n to n + 1.
MIGRATIONS = [
    """
    CREATE TABLE bindings (
        chat TEXT NOT NULL,
        kind TEXT NOT NULL,    -- 'maid' or 'owner'
        server TEXT NOT NULL,  -- '' for an owner
        target TEXT NOT NULL,  -- the maid's or the owner's UUID
        access TEXT NOT NULL,  -- 'read' or 'control'
        UNIQUE (chat, kind, server, target)
    );
    CREATE TABLE plugin_values (
        plugin TEXT NOT NULL,
        chat TEXT NOT NULL,
        user TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        size INTEGER NOT NULL,  -- what the row counts against its plugin's limit
        PRIMARY KEY (plugin, chat, user, key)
    );
    CREATE TABLE catalogs (
        digest TEXT PRIMARY KEY,
        frame BLOB NOT NULL     -- a catalog frame of maidlink.v1
    );
    CREATE TABLE maids (
        server TEXT NOT NULL,
        uuid TEXT NOT NULL,
        catalog TEXT NOT NULL,  -- catalogs.digest
        maid BLOB NOT NULL,     -- msgpack: {name, owner, values}
        reason TEXT NOT NULL,   -- why she left; 'unseen' if she had not
        left_at REAL NOT NULL,  -- Unix time
        true_at REAL NOT NULL,
        PRIMARY KEY (server, uuid)
    );
    """,
    """
    -- 0 unless the chat has the voice. Of two that have it, the greater number is the newer.
    ALTER TABLE bindings ADD COLUMN voice INTEGER NOT NULL DEFAULT 0;
    -- 1 if the game said that she was unloaded, and 0 if she was only missing. Other reasons are the game's.
    ALTER TABLE maids ADD COLUMN unload_seen INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE revivals (
        server TEXT NOT NULL,
        old TEXT NOT NULL,
        new TEXT NOT NULL,
        evidence TEXT NOT NULL,  -- 'was', 'died' or 'guess'
        time REAL NOT NULL,
        PRIMARY KEY (server, old)
    );
    CREATE TABLE servers (
        server TEXT PRIMARY KEY,
        all_saved INTEGER NOT NULL DEFAULT 0,  -- 1 once all its present maids have been saved
        down INTEGER NOT NULL DEFAULT 0        -- 1 if its last link entry says so
    );
    INSERT INTO servers SELECT DISTINCT server, 1, 0 FROM maids;
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,     -- when it happened
        server TEXT NOT NULL,
        maid TEXT NOT NULL,     -- '' for 'link' and 'missed', and likewise name and owner
        name TEXT NOT NULL,
        owner TEXT NOT NULL,
        kind TEXT NOT NULL,
        data TEXT NOT NULL,     -- JSON
        private TEXT NOT NULL,  -- the chat that had her voice; for a command, its caller's chat prefix
        run TEXT NOT NULL,      -- with n, which event of the game it is; '' and 0 if it is none
        n INTEGER NOT NULL,
        rank INTEGER NOT NULL,  -- the lower ranks are pruned first
        written REAL NOT NULL,  -- never less than time, or than that of a lower id
        size INTEGER NOT NULL   -- what the row counts against the journal's limit
    );
    CREATE INDEX journal_by_maid ON journal (maid, rank);
    CREATE INDEX journal_by_owner ON journal (owner, rank);
    CREATE INDEX journal_by_rank ON journal (rank);
    CREATE TABLE pruned (
        kind TEXT PRIMARY KEY,  -- '' for all the kinds of add-ons
        id INTEGER NOT NULL     -- the highest that was pruned
    );
    CREATE TABLE event_runs (
        server TEXT NOT NULL,
        run TEXT NOT NULL,
        n INTEGER NOT NULL,     -- the last event that is in the journal
        PRIMARY KEY (server, run)
    );
    CREATE TABLE bookmarks (
        chat TEXT NOT NULL,
        maid TEXT NOT NULL,     -- '' for the chat's own maids; else '<server>/<uuid>', for turns about her
        id INTEGER NOT NULL,    -- the last entry that its turns have covered
        time REAL NOT NULL,
        PRIMARY KEY (chat, maid)
    );
    CREATE TABLE numbers (
        name TEXT PRIMARY KEY,  -- 'journal_bytes', or 'trusted_time', from which ages for expiry are counted
        value REAL NOT NULL
    );
    """,
    """
    -- Her owner when the binding was made; '' for none. The daemon fills in each NULL from her record.
    ALTER TABLE bindings ADD COLUMN her_owner TEXT;
    -- 1 if it lost its control or its voice because she got another owner.
    ALTER TABLE bindings ADD COLUMN lapsed INTEGER NOT NULL DEFAULT 0;
    -- 1 if the mod that last saw her tells of every revival.
    ALTER TABLE maids ADD COLUMN revival_told INTEGER NOT NULL DEFAULT 0;
    -- JSON: what she had been called until then. `evidence` may now be 'restored', and 'died' is a guess.
    ALTER TABLE revivals ADD COLUMN names TEXT NOT NULL DEFAULT '[]';
    -- Each UUID in a revival, and each of a forgotten maid who may yet be revived.
    CREATE TABLE lives (
        server TEXT NOT NULL,
        uuid TEXT NOT NULL,
        first_id TEXT NOT NULL,  -- the first UUID under which we knew her
        PRIMARY KEY (server, uuid)
    );
    WITH RECURSIVE found (server, uuid, first_id) AS (
        SELECT server, old, old
            FROM (SELECT server, old FROM revivals EXCEPT SELECT server, new FROM revivals)
        UNION SELECT server, new, first_id FROM found JOIN revivals USING (server) WHERE old = uuid
    ) INSERT OR IGNORE INTO lives SELECT * FROM found;
    -- As in `lives`. NULL stands for `maid` itself, so that this step rewrites few entries.
    ALTER TABLE journal ADD COLUMN first_id TEXT;
    UPDATE journal SET first_id = (SELECT first_id FROM lives WHERE (server, uuid) = (journal.server, maid))
        WHERE maid IN (SELECT uuid FROM lives WHERE uuid != first_id);
    -- A new rank above the routine, for tasks, new maids and add-ons' kinds.
    UPDATE journal SET rank = rank + 1
        WHERE kind NOT IN ('left', 'arrived', 'command', 'owner_joined')
        OR (kind, data) = ('arrived', '{"reason":"new"}');
    DROP INDEX journal_by_maid;
    CREATE INDEX journal_by_first_id ON journal (coalesce(first_id, maid), rank);
    -- A chat's turns about her go on from the place of her latest life.
    REPLACE INTO bookmarks SELECT chat, server || '/' || first_id, max(id), max(time)
        FROM lives JOIN bookmarks ON maid = server || '/' || uuid GROUP BY chat, server, first_id;
    """,
    """
    CREATE TABLE pairings (
        prefix TEXT NOT NULL,   -- the start of its client's chat keys
        account TEXT NOT NULL,  -- 'platform:id'
        world TEXT NOT NULL,
        chat TEXT NOT NULL,     -- where it was asked for, or ''
        player TEXT NOT NULL,
        player_name TEXT NOT NULL,
        nickname TEXT NOT NULL,
        widened INTEGER NOT NULL,  -- 1 if it added its world to a binding that an admin made
        PRIMARY KEY (prefix, account, world, chat)
    );
    -- 1 if her owner lets the chat see places.
    ALTER TABLE bindings ADD COLUMN share INTEGER NOT NULL DEFAULT 0;
    -- JSON: the worlds in which an owner's binding holds. NULL for all.
    ALTER TABLE bindings ADD COLUMN worlds TEXT;
    -- The account whose pairing made the binding, or only its voice.
    ALTER TABLE bindings ADD COLUMN paired TEXT NOT NULL DEFAULT '';
    ALTER TABLE bindings ADD COLUMN voice_paired TEXT NOT NULL DEFAULT '';
    CREATE TABLE worlds (
        world TEXT PRIMARY KEY,  -- its key. A server's rows are in the order in which they were last opened
        server TEXT NOT NULL,
        id TEXT NOT NULL,        -- the game's; '' if it has given none
        opened REAL NOT NULL
    );
    -- The worlds whose last link entry says that the link is down. `servers.down` is no longer used.
    CREATE TABLE worlds_down (world TEXT PRIMARY KEY, server TEXT NOT NULL);
    INSERT INTO worlds_down SELECT server, server FROM servers WHERE down;
    -- In both, NULL stands for the server's first world, whose key is the server's name.
    ALTER TABLE maids ADD COLUMN world TEXT;
    ALTER TABLE journal ADD COLUMN world TEXT;
    -- JSON: the game's run and tick, if she left as 'removed'.
    ALTER TABLE maids ADD COLUMN removed_at TEXT;
    -- What maids have gathered. The columns that `journal` has too mean the same.
    CREATE TABLE tallies (
        id INTEGER PRIMARY KEY,
        server TEXT NOT NULL,
        maid TEXT NOT NULL,
        world TEXT NOT NULL,
        owner TEXT NOT NULL,
        item TEXT NOT NULL,
        name TEXT NOT NULL,
        first_id TEXT,
        UNIQUE (server, maid, world, owner, item)
    );
    CREATE TABLE tally_hours (
        tally INTEGER NOT NULL,
        hour INTEGER NOT NULL,   -- Unix time, divided by 3600
        count INTEGER NOT NULL,
        total INTEGER NOT NULL,  -- the tally's counts up to and with this hour
        last INTEGER NOT NULL,   -- the Unix time of the last of them
        PRIMARY KEY (tally, hour)
    ) WITHOUT ROWID;
    DROP INDEX journal_by_first_id;
    DROP INDEX journal_by_owner;
    DROP INDEX journal_by_rank;
    CREATE INDEX journal_by_topic ON journal (rank || kind);
    CREATE INDEX journal_by_maid ON journal (coalesce(first_id, maid), rank || kind);
    CREATE INDEX journal_by_owner ON journal (owner, rank || kind);
    CREATE INDEX journal_by_time ON journal (written);
    -- It tells a backup of this store from one of another.
    INSERT INTO numbers VALUES ('store_id', random() % 1000000000000);
    -- Bots, chats' settings and the outbox. Each shelf is a class in bridge/chat/, which names its fields.
    CREATE TABLE chat_records (
        shelf TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT NOT NULL,  -- JSON
        PRIMARY KEY (shelf, key)
    );
    INSERT INTO chat_records SELECT DISTINCT 'old_chats', chat, 'true' FROM bindings WHERE kind = 'owner';
    """,
]
