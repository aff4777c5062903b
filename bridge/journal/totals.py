"""What maids have gathered, hour by hour. Every function here runs on the store's thread.

A tally counts one item for one life of a maid, under one owner and in one world. Each of its hours also holds
the sum up to that hour, so a span of any length takes only its first hour and its last.
"""

import sqlite3
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from bridge.base.jsontext import dumps, loads
from bridge.base.store import numbers
from bridge.journal.entries import Row, Selection
from protocol.messages import GATHERED

HOUR = 3600
MAX_HOURS = 2_000_000  # Rows, of about 35 bytes each. Past that, the oldest hours go.

_TALLY = """
    INSERT INTO tallies (server, maid, world, owner, item, name, first_id)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT first_id FROM lives WHERE (server, uuid) = (?1, ?2)))
    ON CONFLICT (server, maid, world, owner, item) DO UPDATE SET name = ?6"""
_FIND_TALLY = "SELECT id FROM tallies WHERE (server, maid, world, owner, item) = (?, ?, ?, ?, ?)"
# An event may be late, so its hour need not be the last.
_OPEN_HOUR = """
    INSERT OR IGNORE INTO tally_hours VALUES (:tally, :hour, 0, coalesce(
        (SELECT total FROM tally_hours WHERE tally = :tally AND hour < :hour ORDER BY hour DESC LIMIT 1),
        (SELECT total - count FROM tally_hours WHERE tally = :tally ORDER BY hour LIMIT 1),
        0
    ), :time)"""
_ADD = """
    UPDATE tally_hours SET total = total + :count, count = count + :count * (hour = :hour),
        last = max(last, :time)
    WHERE tally = :tally AND hour >= :hour"""
_SUMS = """
    SELECT server, maid, owner, name, item, coalesce(late.total - early.total + early.count, 0), late.last
    FROM json_each(:ids) CROSS JOIN tallies ON tallies.id = value
    CROSS JOIN tally_hours late ON late.tally = value
        AND late.hour = (SELECT max(hour) FROM tally_hours WHERE tally = value AND hour <= :last)
    LEFT JOIN tally_hours early ON early.tally = value
        AND early.hour = (SELECT min(hour) FROM tally_hours WHERE tally = value AND hour >= :first)"""


class Sum(NamedTuple):
    server: str
    maid: str
    owner: str
    name: str
    item: str
    amount: int  # Within the span, so it may be 0.
    last: int  # The Unix time when she last gathered it, also if that was before the span.


def add(db: sqlite3.Connection, events: Iterable[Row]) -> int:
    """Gives how many counts there were."""
    counts = [(row, item, count) for row in events for item, count in loads(row.data)["items"].items()]
    for row, item, count in counts:
        key = row.server, row.maid, row.world, row.owner, item
        db.execute(_TALLY, (*key, row.name))
        [tally] = db.execute(_FIND_TALLY, key).fetchone()
        values = {"tally": tally, "hour": int(row.time // HOUR), "time": int(row.time), "count": count}
        db.execute(_OPEN_HOUR, values)
        db.execute(_ADD, values)
    return len(counts)


def read(db: sqlite3.Connection, selection: Selection, since: float, now: float) -> tuple[int, list[Sum]]:
    """The Unix time at which the first hour begins, and what was gathered from then on."""

    @cache
    def is_selected(server: str, maid: str, owner: str, world: str) -> bool:
        return selection.matches(Row(0, now, server, maid, "", owner, GATHERED, "", world=world))

    tallies = db.execute("SELECT id, server, maid, owner, world FROM tallies")
    ids = [row[0] for row in tallies if is_selected(*row[1:])]
    first = int(max(since // HOUR, min(numbers.get(db, numbers.FIRST_HOUR) or 0, now // HOUR)))
    # Hours far ahead come from a wrong date. The next may come from a clock that has just been put back.
    span = {"ids": dumps(ids), "first": first, "last": int(now // HOUR) + 1}
    return first * HOUR, list(map(Sum._make, db.execute(_SUMS, span)))


def prune(db: sqlite3.Connection, before: float) -> None:
    first = int(before // HOUR)
    if (surplus := db.execute("SELECT count(*) FROM tally_hours").fetchone()[0] - MAX_HOURS) > 0:
        query = "SELECT hour + 1 FROM tally_hours ORDER BY hour LIMIT 1 OFFSET ?"
        first = max(first, db.execute(query, (surplus - 1,)).fetchone()[0])
    query = "DELETE FROM tally_hours WHERE tally IN (SELECT id FROM tallies) AND hour < ?"
    if db.execute(query, (first,)).rowcount:
        db.execute("DELETE FROM tallies WHERE NOT EXISTS (SELECT 1 FROM tally_hours WHERE tally = id)")
        numbers.put(db, numbers.FIRST_HOUR, first)
