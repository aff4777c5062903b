"""The store's format. A released step never changes: to change the format, append one."""

APPLICATION_ID = 0x4D4C4E4B  # "MLNK"

# Step n takes a file from version n to n + 1, in one transaction.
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
]
