"""Writes the journal's table, and prunes it. Every function here runs on the store's thread."""

import sqlite3
from collections.abc import Sequence

from bridge.base.store import numbers
from bridge.journal import kinds
from bridge.journal.entries import Row
from bridge.journal.searching import last_written_before, least_important, newest_id

PRUNED_AT_ONCE = 2000
FAR_AHEAD = 86400.0  # A stamp that lies more seconds than this in the future comes from a wrong date.
_FIRST_ID = "(SELECT nullif(first_id, uuid) FROM lives WHERE (server, uuid) = (?3, ?4))"  # Of a row's maid.
_ROW_OVERHEAD = 135  # Bytes, with its four index entries and the slack in SQLite's pages.
# A death says where her tombstone is, so it stays for as long as her record does and she is not revived.
_MAY_EXPIRE = """(
    kind != 'died'
    OR NOT EXISTS (SELECT 1 FROM maids WHERE (server, uuid, reason) = (journal.server, journal.maid, 'died'))
    OR EXISTS (SELECT 1 FROM revivals WHERE (server, old) = (journal.server, journal.maid))
)"""


def size_of(row: Row) -> int:
    texts = (row.server, row.name, row.data, row.private, row.run)
    return _ROW_OVERHEAD + len("".join(texts).encode()) + 2 * len(row.maid + row.owner) + 4 * len(row.kind)


def append(db: sqlite3.Connection, drafts: Sequence[Row], now: float) -> tuple[list[Row], float]:
    """The rows with their ids, and the journal's size in bytes after them."""
    last = db.execute("SELECT written FROM journal ORDER BY id DESC LIMIT 1").fetchone()
    written = max(now, last[0] if last else now, *(draft.time for draft in drafts))
    rows = [Row(id, *draft[1:]) for id, draft in enumerate(drafts, newest_id(db) + 1)]
    sizes = [size_of(row) for row in rows]
    db.executemany(
        f"INSERT INTO journal ({', '.join(Row._fields)}, rank, written, size, first_id) "
        f"VALUES ({'?, ' * (len(Row._fields) - 1)} nullif(nullif(?, ''), ?3), ?, ?, ?, {_FIRST_ID})",
        [(*row, row.rank, written, size) for row, size in zip(rows, sizes, strict=True)],
    )
    total = (numbers.get(db, numbers.JOURNAL_BYTES) or 0) + sum(sizes)
    numbers.put(db, numbers.JOURNAL_BYTES, total)
    return rows, total


def _expired(db: sqlite3.Connection, before: float, now: float) -> list[tuple[int, str, int]]:
    """The ids, kinds and sizes of some entries that are too old."""
    query = f"SELECT id, kind, size FROM journal WHERE id <= ? AND {_MAY_EXPIRE} ORDER BY id LIMIT ?"
    if found := db.execute(query, (last_written_before(db, before), PRUNED_AT_ONCE)).fetchall():
        return found
    # After one entry with a date far ahead, `written` says nothing of the later ones. They go by their own
    # times, and that entry goes with the first of them.
    query = f"""
        SELECT id, kind, size FROM journal WHERE {_MAY_EXPIRE}
        AND id > ?1 AND (time < ?2 OR time > ?3) AND id <= (
            SELECT max(id) FROM (
                SELECT id FROM journal WHERE id > ?1 AND time < ?2 AND {_MAY_EXPIRE} ORDER BY id LIMIT ?4
            )
        ) ORDER BY id LIMIT ?4"""
    ahead = now + FAR_AHEAD
    return db.execute(query, (last_written_before(db, ahead), before, ahead, PRUNED_AT_ONCE)).fetchall()


def prune(db: sqlite3.Connection, before: float, max_bytes: float, now: float) -> bool:
    """Drop some of the entries that are too old, or else some of the least important until the rest fit.

    Gives whether any went.
    """
    total = numbers.get(db, numbers.JOURNAL_BYTES) or 0
    doomed = _expired(db, before, now)
    total -= sum(size for _, _, size in doomed)
    if not doomed and total > max_bytes:
        for row in least_important(db, PRUNED_AT_ONCE):
            if total > max_bytes:
                doomed.append(row)
                total -= row[2]
    if doomed:
        db.executemany("DELETE FROM journal WHERE id = ?", [(id,) for id, _, _ in doomed])
        db.executemany(
            "INSERT INTO pruned VALUES (?, ?) ON CONFLICT (kind) DO UPDATE SET id = max(id, excluded.id)",
            {kinds.of(kind).id: id for id, kind, _ in sorted(doomed)}.items(),
        )
        numbers.put(db, numbers.JOURNAL_BYTES, total)
    return bool(doomed)
