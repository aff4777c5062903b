"""Entries and totals that somebody wants gone for good. `count` and `erase` run on the store's thread."""

import sqlite3
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from bridge.base.store import numbers
from bridge.journal import kinds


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


def count(db: sqlite3.Connection, doomed: Doomed) -> int:
    return int(
        db.execute(f"SELECT count(*) FROM journal WHERE {doomed.condition}", doomed.values).fetchone()[0]
    )


def erase(db: sqlite3.Connection, doomed: Doomed) -> int:
    """They do not count as pruned, since no reader is to be told that he has missed them."""
    if doomed.with_totals:
        tallies = f"FROM tallies WHERE {doomed.condition}"
        db.execute(f"DELETE FROM tally_hours WHERE tally IN (SELECT id {tallies})", doomed.values)
        db.execute(f"DELETE {tallies}", doomed.values)
    where = f"FROM journal WHERE {doomed.condition}"
    size = db.execute(f"SELECT total(size) {where}", doomed.values).fetchone()[0]
    numbers.put(db, numbers.JOURNAL_BYTES, (numbers.get(db, numbers.JOURNAL_BYTES) or 0) - size)
    return db.execute(f"DELETE {where}", doomed.values).rowcount
