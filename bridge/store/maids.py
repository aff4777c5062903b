"""Maids as they were last seen. Times here are Unix times, since they must outlast a reboot."""

import hashlib
import sqlite3
from collections.abc import Sequence

import msgpack

from bridge.mirror.mirror import MAX_DEPARTED
from bridge.mirror.records import Departure
from bridge.store.database import Database
from protocol.codec import encode, pack
from protocol.errors import ProtocolError
from protocol.limits import MAX_MAIDS
from protocol.messages import Maid
from protocol.shapes import parse_catalog

MAX_SAVED = MAX_MAIDS + MAX_DEPARTED  # For each server.


async def save(database: Database, server: str, maids: Sequence[tuple[str, Departure]], shift: float) -> None:
    """`shift` turns the records' times into Unix times. The records must not change meanwhile."""

    def work(db: sqlite3.Connection) -> None:
        digests: dict[int, str] = {}
        for uuid, seen in maids:
            if id(seen.catalog) not in digests:
                frame = encode(seen.catalog)
                digests[id(seen.catalog)] = digest = hashlib.sha256(frame).hexdigest()[:32]
                db.execute("INSERT OR IGNORE INTO catalogs VALUES (?, ?)", (digest, frame))
            row = (server, uuid, digests[id(seen.catalog)], pack(seen.maid), seen.reason)
            times = (seen.left_at + shift, seen.true_at + shift)
            db.execute("REPLACE INTO maids VALUES (?, ?, ?, ?, ?, ?, ?)", row + times)

    await database.write(work)


async def load(database: Database, server: str, since: float, shift: float) -> list[tuple[str, Departure]]:
    """Those seen since a Unix time, oldest first. `shift` is as for `save`."""

    def work(db: sqlite3.Connection) -> list[tuple[str, Departure]]:
        query = (
            "SELECT uuid, catalog, maid, reason, left_at, true_at FROM maids "
            "WHERE server = ? AND true_at >= ? ORDER BY left_at DESC, rowid DESC LIMIT ?"
        )
        try:
            frames = db.execute("SELECT digest, frame FROM catalogs").fetchall()
            catalogs = {digest: parse_catalog(msgpack.unpackb(frame)) for digest, frame in frames}
            rows = db.execute(query, (server, since, MAX_SAVED)).fetchall()
            return [
                (
                    uuid,
                    Departure(
                        Maid(**msgpack.unpackb(maid)), catalogs[digest], why, left - shift, true - shift
                    ),
                )
                for uuid, digest, maid, why, left, true in reversed(rows)
            ]
        except (ValueError, TypeError, KeyError, AttributeError, ProtocolError) as error:
            raise database.unusable(f"holds a damaged maid ({error!r})") from None

    return await database.read(work, [])


async def expire(database: Database, before: float) -> None:
    def work(db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM maids WHERE true_at < ?", (before,))
        db.execute(
            "DELETE FROM maids WHERE rowid IN (SELECT rowid FROM (SELECT rowid, row_number() "
            "OVER (PARTITION BY server ORDER BY left_at DESC) AS place FROM maids) WHERE place > ?)",
            (MAX_SAVED,),
        )
        db.execute("DELETE FROM catalogs WHERE digest NOT IN (SELECT catalog FROM maids)")

    await database.write(work)
