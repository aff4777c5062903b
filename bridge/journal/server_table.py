"""What the journal must remember of each server across a restart, so that it repeats nothing."""

import sqlite3

from attrs import define, field

from bridge.base.store.database import Database

MAX_RUNS = 2000  # For each server. A restored backup of the world brings an old run's events again.


@define
class ServerMemory:
    all_saved: bool = False  # Until then, a maid whom the store lacks need not be a new arrival.
    down: bool = False
    runs: dict[str, int] = field(factory=dict)  # The last event of each run that is in the journal.


async def load(database: Database, server: str) -> ServerMemory:
    def work(db: sqlite3.Connection) -> ServerMemory:
        flags = db.execute("SELECT all_saved, down FROM servers WHERE server = ?", (server,)).fetchone()
        runs = db.execute("SELECT run, n FROM event_runs WHERE server = ? ORDER BY rowid", (server,))
        all_saved, down = flags or (False, False)
        return ServerMemory(bool(all_saved), bool(down), dict(runs))

    return await database.read(work)


def write_all_saved(db: sqlite3.Connection, server: str) -> None:
    db.execute(
        "INSERT INTO servers VALUES (?, 1, 0) ON CONFLICT (server) DO UPDATE SET all_saved = 1", (server,)
    )


def write_down(db: sqlite3.Connection, server: str, down: bool) -> None:
    query = "INSERT INTO servers VALUES (?, 0, ?) ON CONFLICT (server) DO UPDATE SET down = excluded.down"
    db.execute(query, (server, down))


def write_run(db: sqlite3.Connection, server: str, run: str, n: int) -> None:
    db.execute("REPLACE INTO event_runs VALUES (?, ?, ?)", (server, run, n))
    db.execute(
        "DELETE FROM event_runs WHERE rowid IN "
        "(SELECT rowid FROM event_runs WHERE server = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        (server, MAX_RUNS),
    )
