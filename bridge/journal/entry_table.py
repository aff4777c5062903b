"""The journal's table. Every function here runs on the store's thread."""

import heapq
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from typing import NamedTuple

from bridge.errors import StoreError
from bridge.journal.entries import ALL_RANKS, MISSED, RANKS, ROUTINE, VITAL, Group, Row, Selection
from bridge.store import numbers

PRUNED_AT_ONCE = 2000
_COLUMNS = ", ".join(Row._fields)
_FIRST_ID = "(SELECT nullif(first_id, uuid) FROM lives WHERE (server, uuid) = (?3, ?4))"  # Of a row's maid.
_ROW_OVERHEAD = 110  # Bytes, with its three index entries and the slack in SQLite's pages.
_MAX_SQL_CHOICES = 200


class Page(NamedTuple):
    rows: list[Row]  # Oldest first.
    more: bool
    newest: int  # The highest id in the whole journal, when the page was read.
    pruned: Mapping[str, int]  # By kind, as in the table.


class Pruning(NamedTuple):
    pruned: dict[str, int]
    done: bool


def size_of(row: Row) -> int:
    texts = (row.server, row.name, row.kind, row.data, row.private, row.run)
    return _ROW_OVERHEAD + len("".join(texts).encode()) + 2 * (len(row.maid) + len(row.owner))


def newest_id(db: sqlite3.Connection) -> int:
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'journal'").fetchone()
    return int(row[0]) if row else 0


def pruned_ids(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT kind, id FROM pruned"))


def append(db: sqlite3.Connection, drafts: Sequence[Row], now: float) -> tuple[list[Row], float]:
    """The rows with their ids, and the journal's size in bytes after them."""
    last = db.execute("SELECT written FROM journal ORDER BY id DESC LIMIT 1").fetchone()
    written = max(now, last[0] if last else now, *(draft.time for draft in drafts))
    rows = [Row(id, *draft[1:]) for id, draft in enumerate(drafts, newest_id(db) + 1)]
    sizes = [size_of(row) for row in rows]
    db.executemany(
        f"INSERT INTO journal VALUES ({', '.join('?' * (len(Row._fields) + 3))}, {_FIRST_ID})",
        [(*row, RANKS.get(row.kind, ROUTINE), written, size) for row, size in zip(rows, sizes, strict=True)],
    )
    total = (numbers.get(db, numbers.JOURNAL_BYTES) or 0) + sum(sizes)
    numbers.put(db, numbers.JOURNAL_BYTES, total)
    return rows, total


def get(db: sqlite3.Connection, id: int) -> Row | None:
    row = db.execute(f"SELECT {_COLUMNS} FROM journal WHERE id = ?", (id,)).fetchone()
    return Row(*row) if row else None


def select(db: sqlite3.Connection, selection: Selection, after: int, limit: int, *, newest: bool) -> Page:
    """The first `limit` entries after an id, or the newest `limit` of them.

    Each index gives ids in order for one key and rank. Those runs are merged, so the work grows with the
    limit and the number of maids asked for, and not with the journal or with their numbers of lives.
    """
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'journal_by_first_id'").fetchone():
        raise StoreError("the journal cannot be searched until the store is upgraded; is the disk full?")
    if selection.since is not None:
        after = max(after, _last_written_before(db, selection.since))
    narrowing, values = _narrowing(selection)
    order = "DESC" if newest else "ASC"
    with ExitStack() as cursors:
        runs = []
        for index, condition, key in _searches(selection):
            query = (
                f"SELECT {_COLUMNS} FROM journal INDEXED BY {index} "
                f"WHERE {condition} AND id > ? AND {narrowing} ORDER BY id {order}"
            )
            runs.append(cursors.enter_context(closing(db.execute(query, (*key, after, *values)))))
        found = filter(selection.matches, _without_repeats(heapq.merge(*runs, reverse=newest)))
        rows = list(islice(found, limit + 1))
    return Page(sorted(rows[:limit]), len(rows) > limit, newest_id(db), pruned_ids(db))


def _searches(selection: Selection) -> Iterator[tuple[str, str, tuple[object, ...]]]:
    """An index, a condition on it, and that condition's values. Together they cover the selection."""
    kinds, group = selection.kinds, selection.groups[0] if selection.groups else None
    if group is None and selection.visible_owners is not None:
        group = Group(owners=selection.visible_owners)
    for rank in ALL_RANKS if kinds is None else {VITAL, *(RANKS.get(kind, ROUTINE) for kind in kinds)}:
        if group is None:
            yield "journal_by_rank", "rank = ?", (rank,)
            continue
        for maid in {"", *(uuid for _, uuid in group.maids)}:  # `link` and `missed` are under "".
            yield "journal_by_first_id", "coalesce(first_id, maid) = ? AND rank = ?", (maid, rank)
        for owner in group.owners:
            yield "journal_by_owner", "owner = ? AND rank = ?", (owner, rank)


def _narrowing(selection: Selection) -> tuple[str, list[str]]:
    """SQL that skips most of what `Selection.matches` would refuse. It only saves time."""
    conditions = ["1"]
    values: list[str] = []
    servers = selection.visible_servers if selection.server is None else [selection.server]
    for column, choices in (("kind", selection.kinds), ("server", servers)):
        if choices is not None and len(choices) <= _MAX_SQL_CHOICES:
            conditions.append(f"{column} IN ({', '.join('?' * len(choices))})")
            values += choices
    return f"(kind = '{MISSED}' OR {' AND '.join(conditions)})", values


def _without_repeats(rows: Iterable[Sequence[object]]) -> Iterator[Row]:
    last = None
    for row in rows:
        if row[0] != last:
            last = row[0]
            yield Row._make(row)


def _last_written_before(db: sqlite3.Connection, time: float) -> int:
    """Every entry up to this id happened before `time`. `written` grows with the id, so it can bisect."""
    low, high = 0, newest_id(db)
    while low < high:
        middle = (low + high + 1) // 2
        row = db.execute(
            "SELECT written FROM journal WHERE id <= ? ORDER BY id DESC LIMIT 1", (middle,)
        ).fetchone()
        if row is None or row[0] < time:
            low = middle
        else:
            high = middle - 1
    return low


def prune(db: sqlite3.Connection, before: float, max_bytes: float) -> Pruning:
    """Drop some of the entries that are too old, or else some of the least important until the rest fit."""
    total = numbers.get(db, numbers.JOURNAL_BYTES) or 0
    query = "SELECT id, kind, size FROM journal WHERE id <= ? ORDER BY id LIMIT ?"
    doomed = db.execute(query, (_last_written_before(db, before), PRUNED_AT_ONCE)).fetchall()
    total -= sum(size for _, _, size in doomed)
    if not doomed and total > max_bytes:
        query = "SELECT id, kind, size FROM journal INDEXED BY journal_by_rank ORDER BY rank, id LIMIT ?"
        for row in db.execute(query, (PRUNED_AT_ONCE,)).fetchall():
            if total > max_bytes:
                doomed.append(row)
                total -= row[2]
    if doomed:
        db.executemany("DELETE FROM journal WHERE id = ?", [(id,) for id, _, _ in doomed])
        db.executemany(
            "INSERT INTO pruned VALUES (?, ?) ON CONFLICT (kind) DO UPDATE SET id = max(id, excluded.id)",
            {kind if kind in RANKS else "": id for id, kind, _ in doomed}.items(),
        )
        numbers.put(db, numbers.JOURNAL_BYTES, total)
    return Pruning(pruned_ids(db), not doomed)
