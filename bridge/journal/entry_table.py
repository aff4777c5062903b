"""The journal's table. Every function here runs on the store's thread."""

import heapq
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from typing import NamedTuple

from bridge.base.store import numbers
from bridge.journal import kinds
from bridge.journal.entries import Group, Row, Selection
from bridge.journal.kinds import ALL_RANKS, ARRIVED, CHANGE, COMMAND, MISSED, ROUTINE, VITAL

PRUNED_AT_ONCE = 2000
NEWEST_OF_A_RANK = 1000  # Entries that an overview has of each rank,
NEWEST_OF_A_MAID = 6  # and of each maid among those before them.
FAR_AHEAD = 86400.0  # A stamp that lies more seconds than this in the future comes from a wrong date.
_COLUMNS = ", ".join((*Row._fields[:-1], "coalesce(world, server)"))
_FIRST_ID = "(SELECT nullif(first_id, uuid) FROM lives WHERE (server, uuid) = (?3, ?4))"  # Of a row's maid.
_HER = "coalesce(first_id, maid)"  # As the index has it.
_ROW_OVERHEAD = 110  # Bytes, with its three index entries and the slack in SQLite's pages.
_MAX_SQL_CHOICES = 200
# A death says where her tombstone is, so it stays for as long as her record does and she is not revived.
_MAY_EXPIRE = """(
    kind != 'died'
    OR NOT EXISTS (SELECT 1 FROM maids WHERE (server, uuid, reason) = (journal.server, journal.maid, 'died'))
    OR EXISTS (SELECT 1 FROM revivals WHERE (server, old) = (journal.server, journal.maid))
)"""


class Page(NamedTuple):
    rows: list[Row]  # Oldest first.
    more: bool
    newest: int  # The highest id in the whole journal, when the page was read.
    pruned: Mapping[str, int]  # By kind, as in the table.
    more_news: bool = False  # In an overview: not all of the `more` is routine.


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
        f"INSERT INTO journal ({', '.join(Row._fields)}, rank, written, size, first_id) "
        f"VALUES ({'?, ' * (len(Row._fields) - 1)} nullif(nullif(?, ''), ?3), ?, ?, ?, {_FIRST_ID})",
        [(*row, row.rank, written, size) for row, size in zip(rows, sizes, strict=True)],
    )
    total = (numbers.get(db, numbers.JOURNAL_BYTES) or 0) + sum(sizes)
    numbers.put(db, numbers.JOURNAL_BYTES, total)
    return rows, total


def get(db: sqlite3.Connection, id: int) -> Row | None:
    row = db.execute(f"SELECT {_COLUMNS} FROM journal WHERE id = ?", (id,)).fetchone()
    return Row(*row) if row else None


def select(db: sqlite3.Connection, selection: Selection, after: int, limit: int, *, newest: bool) -> Page:
    """The first `limit` entries after an id, or the newest `limit` of them."""
    rows = _search(db, selection, _ranks(selection), _start(db, selection, after), limit + 1, newest=newest)
    return Page(sorted(rows[:limit]), len(rows) > limit, newest_id(db), pruned_ids(db))


def overview(db: sqlite3.Connection, selection: Selection, after: int) -> Page:
    """The entries after an id, for a text. If they are too many, no rank or maid hides another."""
    after, rows, overflowing = _start(db, selection, after), [], set()
    for rank in _ranks(selection):
        found = _search(db, selection, [rank], after, NEWEST_OF_A_RANK + 1, newest=True)
        rows += found
        if len(found) > NEWEST_OF_A_RANK:
            overflowing.add(rank)
            if rank != ROUTINE:
                rows += islice(_of_each_maid(db, selection, rank, after, found[-1].id), NEWEST_OF_A_RANK)
    return Page(sorted(rows), bool(overflowing), newest_id(db), pruned_ids(db), bool(overflowing - {ROUTINE}))


def latest(db: sqlite3.Connection, max_bytes: int) -> list[Row]:
    """The newest entries whose ids have no gap, oldest first."""
    rows: list[Row] = []
    expected = newest_id(db)
    with closing(db.execute(f"SELECT {_COLUMNS} FROM journal ORDER BY id DESC")) as found:
        for row in map(Row._make, found):
            if row.id != expected - len(rows) or (max_bytes := max_bytes - size_of(row)) < 0:
                break
            rows.append(row)
    return rows[::-1]


def _start(db: sqlite3.Connection, selection: Selection, after: int) -> int:
    """The id after which a search begins."""
    return after if selection.since is None else max(after, _last_written_before(db, selection.since))


def _ranks(selection: Selection) -> Collection[int]:
    if (asked := selection.kinds) is None:
        return ALL_RANKS
    return {VITAL, *(kinds.of(kind).rank for kind in asked), *([CHANGE] if ARRIVED in asked else [])}


def _search(
    db: sqlite3.Connection,
    selection: Selection,
    ranks: Collection[int],
    after: int,
    limit: int,
    *,
    newest: bool,
) -> list[Row]:
    """Each index gives ids in order for one key and rank, and those runs are merged.

    So the work grows with the limit and the number of maids asked for, and not with the journal or with
    their numbers of lives.
    """
    narrowing, values = _narrowing(selection)
    order = "DESC" if newest else "ASC"
    searches = [(rank, index) for rank in ranks for index in _indexes(selection, rank)]
    with ExitStack() as cursors:
        runs = []
        for rank, (index, condition, key) in searches:
            query = (
                f"SELECT {_COLUMNS} FROM journal INDEXED BY {index} "
                f"WHERE {condition} AND rank = ? AND id > ? AND {narrowing} ORDER BY id {order}"
            )
            runs.append(cursors.enter_context(closing(db.execute(query, (*key, rank, after, *values)))))
        found = filter(selection.matches, _without_repeats(heapq.merge(*runs, reverse=newest)))
        return list(islice(found, limit))


def _of_each_maid(
    db: sqlite3.Connection, selection: Selection, rank: int, after: int, before: int
) -> Iterator[Row]:
    """The newest few between two ids. The index leaps from maid to maid, over however many entries."""
    narrowing, values = _narrowing(selection)
    table = "journal INDEXED BY journal_by_first_id"
    query = (
        f"SELECT {_COLUMNS} FROM {table} WHERE {_HER} = ? AND rank = ? AND id > ? AND id < ? "
        f"AND {narrowing} ORDER BY id DESC LIMIT {NEWEST_OF_A_MAID}"
    )
    following = f"SELECT {_HER} FROM {table} WHERE {_HER} > ? ORDER BY 1 LIMIT 1"
    maid: tuple[str] | None = ("",)
    while maid:
        found = db.execute(query, (*maid, rank, after, before, *values)).fetchall()
        yield from filter(selection.matches, map(Row._make, found))
        maid = db.execute(following, maid).fetchone()


def _indexes(selection: Selection, rank: int) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """An index, a condition on it, and that condition's values. Together they cover the selection."""
    group = selection.groups[0] if selection.groups else None
    if rank == VITAL and selection.kinds and all(kinds.of(each).rank != VITAL for each in selection.kinds):
        group = Group()  # Only `missed` is wanted of this rank, so no death is read.
    if group is None and selection.visible_owners is not None:
        group = Group(owners=dict.fromkeys(selection.visible_owners))
    if group is None:
        yield "journal_by_rank", "1", ()
        return
    for maid in {"", *(uuid for _, uuid in group.maids)}:  # `link` and `missed` are under "".
        yield "journal_by_first_id", f"{_HER} = ?", (maid,)
    for owner in group.owners:
        yield "journal_by_owner", "owner = ?", (owner,)


def _narrowing(selection: Selection) -> tuple[str, list[str]]:
    """SQL that skips most of what `Selection.matches` would refuse. It only saves time."""
    conditions = [f"kind != '{COMMAND}'" if selection.without_commands else "1"]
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


def _expired(db: sqlite3.Connection, before: float, now: float) -> list[tuple[int, str, int]]:
    """The ids, kinds and sizes of some entries that are too old."""
    query = f"SELECT id, kind, size FROM journal WHERE id <= ? AND {_MAY_EXPIRE} ORDER BY id LIMIT ?"
    if found := db.execute(query, (_last_written_before(db, before), PRUNED_AT_ONCE)).fetchall():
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
    return db.execute(query, (_last_written_before(db, ahead), before, ahead, PRUNED_AT_ONCE)).fetchall()


def prune(db: sqlite3.Connection, before: float, max_bytes: float, now: float) -> Pruning:
    """Drop some of the entries that are too old, or else some of the least important until the rest fit."""
    total = numbers.get(db, numbers.JOURNAL_BYTES) or 0
    doomed = _expired(db, before, now)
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
            {kinds.of(kind).id: id for id, kind, _ in sorted(doomed)}.items(),
        )
        numbers.put(db, numbers.JOURNAL_BYTES, total)
    return Pruning(pruned_ids(db), not doomed)
