"""Maids as they were last seen, and who replaced whom. Times here are Unix times, which outlast a reboot."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import msgpack
from attrs import evolve

from bridge.base.cache import cached_per_object
from bridge.base.jsontext import dumps, loads
from bridge.base.store.database import Database
from bridge.game.mirror.departed import MAX_BOUND_DEPARTED
from bridge.game.mirror.lineage import Replacement
from bridge.game.mirror.records import UNLOADED, UNSEEN, Departure
from protocol.codec import encode, pack
from protocol.errors import ProtocolError
from protocol.limits import MAX_MAIDS
from protocol.messages import Catalog, Maid
from protocol.shapes import parse_catalog

log = logging.getLogger(__name__)

MAX_LOADED = MAX_MAIDS + MAX_BOUND_DEPARTED  # For each server.


class Saved(NamedTuple):
    """All that is stored under one UUID. None deletes that part."""

    server: str
    uuid: str
    record: Departure | None
    replacement: Replacement | None
    first_id: str | None


def write(db: sqlite3.Connection, maids: Sequence[Saved]) -> None:
    digests: dict[int, str] = {}
    for server, uuid, record, replacement, first_id in maids:
        _write_first_id(db, server, uuid, first_id)
        if record is None:
            db.execute("DELETE FROM maids WHERE (server, uuid) = (?, ?)", (server, uuid))
        else:
            if id(record.catalog) not in digests:
                digests[id(record.catalog)] = _write_catalog(db, record.catalog)
            _move_entries(db, server, uuid, first_id or uuid, record.world)
            row = (server, uuid, digests[id(record.catalog)], pack(record.maid), record.reason)
            rest = (record.left_at, record.true_at, record.seen, record.revival_told, record.world)
            db.execute(
                "REPLACE INTO maids VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ?1), ?)",
                (*row, *rest, record.removed_at and dumps(record.removed_at)),
            )
        if replacement is None:
            db.execute("DELETE FROM revivals WHERE (server, old) = (?, ?)", (server, uuid))
        else:
            *link, names = replacement
            db.execute("REPLACE INTO revivals VALUES (?, ?, ?, ?, ?, ?)", (server, uuid, *link, dumps(names)))


def _move_entries(db: sqlite3.Connection, server: str, uuid: str, first_id: str, world: str) -> None:
    """Her history goes with her, if her record was in another world."""
    query = "SELECT 1 FROM maids WHERE (server, uuid) = (?, ?) AND coalesce(world, server) != ?"
    if db.execute(query, (server, uuid, world)).fetchone():
        db.execute(
            "UPDATE journal SET world = nullif(?, server) WHERE coalesce(first_id, maid) = ? AND server = ?",
            (world, first_id, server),
        )


def _write_first_id(db: sqlite3.Connection, server: str, uuid: str, first_id: str | None) -> None:
    """Her entries are found by her first UUID, so they move when a link is made late or is undone."""
    key = server, uuid
    stored = db.execute("SELECT first_id FROM lives WHERE (server, uuid) = (?, ?)", key).fetchone()
    if first_id is None:
        if stored:
            db.execute("DELETE FROM lives WHERE (server, uuid) = (?, ?)", key)
    elif stored != (first_id,):
        db.execute("REPLACE INTO lives VALUES (?, ?, ?)", (*key, first_id))
        db.execute(
            "UPDATE journal SET first_id = ? WHERE coalesce(first_id, maid) = ? AND (server, maid) = (?, ?)",
            (first_id, stored[0] if stored else uuid, *key),
        )
        db.execute("UPDATE tallies SET first_id = ? WHERE (server, maid) = (?, ?)", (first_id, *key))


def _write_catalog(db: sqlite3.Connection, catalog: Catalog) -> str:
    digest, frame = _as_stored(catalog)
    db.execute("INSERT OR IGNORE INTO catalogs VALUES (?, ?)", (digest, frame))
    return digest


@cached_per_object
def _as_stored(catalog: Catalog) -> tuple[str, bytes]:
    try:
        frame = encode(catalog)
        parse_catalog(msgpack.unpackb(frame))  # What could not be loaded would stop the next start.
    except (OverflowError, ValueError, TypeError, RecursionError, ProtocolError) as error:
        log.warning("saved a catalog without its tools, whose schemas cannot be stored: %s", error)
        frame = encode(evolve(catalog, tools=()))
    return hashlib.sha256(frame).hexdigest()[:32], frame


async def load(database: Database, server: str) -> list[tuple[str, Departure]]:
    """Oldest first."""

    def work(db: sqlite3.Connection) -> list[tuple[str, Departure]]:
        query = "SELECT * FROM maids WHERE server = ? ORDER BY left_at DESC, rowid DESC LIMIT ?"
        found = []
        try:
            frames = db.execute("SELECT digest, frame FROM catalogs").fetchall()
            catalogs = {digest: parse_catalog(msgpack.unpackb(frame)) for digest, frame in frames}
            for row in db.execute(query, (server, MAX_LOADED)):
                _, uuid, digest, blob, reason, left, true, unload_seen, told, world, removed = row
                seen = reason not in (UNLOADED, UNSEEN) or bool(unload_seen)
                maid = Maid(**msgpack.unpackb(blob, use_list=False))
                her = maid, catalogs[digest], reason, float(left), float(true), world or server
                found.append((uuid, Departure(*her, seen, bool(told), removed and tuple(loads(removed)))))
        except (ValueError, TypeError, KeyError, AttributeError, ProtocolError) as error:
            raise database.unusable(f"holds a damaged maid ({error!r})") from None
        return found[::-1]

    return await database.read(work)


async def load_replacements(database: Database, server: str) -> list[tuple[str, Replacement]]:
    """Oldest first."""

    def work(db: sqlite3.Connection) -> list[tuple[str, Replacement]]:
        found = []
        query = "SELECT * FROM revivals WHERE server = ? ORDER BY time, rowid"
        # Format 2 called some guesses 'died'.
        for _, old, new, evidence, time, names in db.execute(query, (server,)):
            known = tuple(loads(names))
            found.append((old, Replacement(new, "guess" if evidence == "died" else evidence, time, known)))
        return found

    return await database.read(work)


async def load_first_ids(database: Database, server: str) -> dict[str, str]:
    query = "SELECT uuid, first_id FROM lives WHERE server = ? ORDER BY rowid"
    return await database.read(lambda db: dict(db.execute(query, (server,))))


async def newest_time(database: Database) -> float | None:
    query = "SELECT max(true_at) FROM maids"
    newest: float | None = await database.read(lambda db: db.execute(query).fetchone()[0])
    return newest


def expire_other_servers(
    db: sqlite3.Connection, servers: Collection[str], before: float, is_bound: Callable[[str, str], bool]
) -> None:
    """Drop the old maids of servers that have left the config. `is_bound` takes a server and an owner."""
    others = f"server NOT IN ({', '.join('?' * len(servers))})"
    query = f"SELECT server, uuid, maid FROM maids WHERE true_at < ? AND {others}"
    for server, uuid, blob in db.execute(query, (before, *servers)).fetchall():
        if not is_bound(server, (msgpack.unpackb(blob)["owner"] or "").lower()):
            db.execute("DELETE FROM maids WHERE (server, uuid) = (?, ?)", (server, uuid))
    # Its worlds stay, or another could take the key that bindings and pairings know the first one by.
    for table in ("revivals", "lives", "servers"):
        db.execute(
            f"DELETE FROM {table} WHERE {others} AND server NOT IN (SELECT server FROM maids)", [*servers]
        )
    db.execute("DELETE FROM catalogs WHERE digest NOT IN (SELECT catalog FROM maids)")
