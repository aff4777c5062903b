"""Entries and totals that somebody wants gone for good. What takes a `db` runs on the store's thread."""

import sqlite3
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from bridge.base.store import numbers
from bridge.journal import kinds

SLICE = 2000  # Entries that are looked at in one piece of work.


class Doomed(NamedTuple):
    condition: str
    values: tuple[str | None, ...]
    with_totals: bool = True


def of_maid(server: str, first_id: str) -> Doomed:
    return Doomed("coalesce(first_id, maid) = ? AND server = ?", (first_id, server))


def of_world(world: str) -> Doomed:
    return Doomed("coalesce(world, server) = ?", (world,))


def talk_of(identities: Iterable[tuple[str | None, str]]) -> Doomed:
    """Each identity is a world, or None for all, and a player's UUID."""
    talk, identities = [kind.id for kind in kinds.TABLE.values() if kind.is_talk], list(identities)
    his = " OR ".join(
        ["coalesce(?, world, server) = coalesce(world, server) AND owner = ?"] * len(identities)
    )
    condition = f"kind IN ({', '.join('?' * len(talk))}) AND ({his})"
    return Doomed(condition, (*talk, *chain(*identities)), with_totals=False)


def slice_end(db: sqlite3.Connection, after: int) -> int | None:
    """The last id of the slice that follows an id. Between two slices, a player's line has its turn."""
    query = "SELECT max(id) FROM (SELECT id FROM journal WHERE id > ? ORDER BY id LIMIT ?)"
    end: int | None = db.execute(query, (after, SLICE)).fetchone()[0]
    return end


def _in_slice(doomed: Doomed) -> str:
    return f"FROM journal NOT INDEXED WHERE id > ? AND id <= ? AND {doomed.condition}"


def count(db: sqlite3.Connection, doomed: Doomed, ids: tuple[int, int]) -> int:
    return int(db.execute(f"SELECT count(*) {_in_slice(doomed)}", (*ids, *doomed.values)).fetchone()[0])


def erase(db: sqlite3.Connection, doomed: Doomed, ids: tuple[int, int]) -> int:
    """They do not count as pruned, since no reader is to be told that he has missed them."""
    where, values = _in_slice(doomed), (*ids, *doomed.values)
    if size := db.execute(f"SELECT total(size) {where}", values).fetchone()[0]:
        numbers.put(db, numbers.JOURNAL_BYTES, (numbers.get(db, numbers.JOURNAL_BYTES) or 0) - size)
    return db.execute(f"DELETE {where}", values).rowcount


def erase_totals(db: sqlite3.Connection, doomed: Doomed) -> None:
    tallies = f"FROM tallies WHERE {doomed.condition}"
    db.execute(f"DELETE FROM tally_hours WHERE tally IN (SELECT id {tallies})", doomed.values)
    db.execute(f"DELETE {tallies}", doomed.values)
