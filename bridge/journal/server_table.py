"""What the journal must remember of each server across a restart, so that it repeats nothing."""

import sqlite3
from collections.abc import Iterable

from attrs import define, field

from bridge.base.store.database import Database
from bridge.game.mirror.worlds import World

MAX_RUNS = 2000  # For each server. A restored backup of the world brings an old run's events again.


@define
class ServerMemory:
    all_saved: bool = False  # Until then, a maid whom the store lacks need not be a new arrival.
    down: set[str] = field(factory=set)  # The worlds whose last `link` entry says so.
    runs: dict[str, int] = field(factory=dict)  # The last event of each run that is in the journal.


async def load(database: Database, server: str) -> ServerMemory:
    def work(db: sqlite3.Connection) -> ServerMemory:
        all_saved = db.execute("SELECT 1 FROM servers WHERE server = ? AND all_saved", (server,)).fetchone()
        down = db.execute("SELECT world FROM worlds_down WHERE server = ?", (server,)).fetchall()
        runs = db.execute("SELECT run, n FROM event_runs WHERE server = ? ORDER BY rowid", (server,))
        return ServerMemory(bool(all_saved), {world for (world,) in down}, dict(runs))

    return await database.read(work)


def write_all_saved(db: sqlite3.Connection, server: str) -> None:
    db.execute(
        "INSERT INTO servers VALUES (?, 1, 0) ON CONFLICT (server) DO UPDATE SET all_saved = 1", (server,)
    )


def write_down(db: sqlite3.Connection, server: str, world: str, down: bool) -> None:
    if down:
        db.execute("REPLACE INTO worlds_down VALUES (?, ?)", (world, server))
    else:
        db.execute("DELETE FROM worlds_down WHERE world = ?", (world,))


async def load_worlds(database: Database, server: str) -> list[World]:
    query = "SELECT world, id, opened FROM worlds WHERE server = ? ORDER BY rowid"
    return await database.read(lambda db: list(map(World._make, db.execute(query, (server,)))))


def write_worlds(db: sqlite3.Connection, server: str, worlds: Iterable[World]) -> None:
    db.execute("DELETE FROM worlds WHERE server = ?", (server,))
    db.executemany("INSERT INTO worlds VALUES (?2, ?1, ?3, ?4)", [(server, *each) for each in worlds])
    db.execute(
        "DELETE FROM worlds_down WHERE server = ? AND world NOT IN (SELECT world FROM worlds)", (server,)
    )


def write_run(db: sqlite3.Connection, server: str, run: str, n: int) -> None:
    db.execute("REPLACE INTO event_runs VALUES (?, ?, ?)", (server, run, n))
    db.execute(
        "DELETE FROM event_runs WHERE rowid IN "
        "(SELECT rowid FROM event_runs WHERE server = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        (server, MAX_RUNS),
    )
