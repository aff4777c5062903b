"""Finds entries in the store. Every function here runs on the store's thread.

An entry's topic is its rank and its kind, such as `3died`. Three indexes list the ids of each topic in order:
for the whole journal, for each maid, and for each owner. Given ORDER BY and LIMIT, SQLite reads only the end
of each list, so the work grows with the limit and with the maids and kinds asked for, and not with the
journal. SQL only finds candidates. `Selection.matches` judges them.
"""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from bridge.base.jsontext import dumps
from bridge.journal.entries import Group, Row, Selection
from bridge.journal.kinds import ALL_RANKS, MISSED, ROUTINE

NEWEST_OF_A_RANK = 1000  # Entries that an overview has of each rank,
NEWEST_OF_A_MAID = 6  # and of each maid among those before them.
MAX_AT_ONCE = 4096
_COLUMNS = ", ".join((*Row._fields[:-1], "coalesce(world, server)"))
# As the indexes have them. `link` and `missed` are under the maid "".
_TOPIC = "rank || kind"
_HER = "coalesce(first_id, maid)"


def _distinct(name: str, indexed: str) -> str:
    """A table of an index's first values. It leaps from one to the next, over however many entries."""
    return f"""
        WITH RECURSIVE {name} (value) AS (
            SELECT min({indexed}) FROM journal UNION ALL
            SELECT (SELECT min({indexed}) FROM journal WHERE {indexed} > value)
            FROM {name} WHERE value NOTNULL
        )"""


def _candidates(order: str) -> str:
    def ids(index: str, key: str) -> str:
        return f"""
            SELECT id FROM (
                SELECT id FROM journal INDEXED BY {index}
                WHERE {key} AND {_TOPIC} IN wanted AND id > :after AND id < :before
                AND (:servers ISNULL OR server IN (SELECT value FROM json_each(:servers))
                    OR kind = '{MISSED}')
                ORDER BY id {order} LIMIT :limit
            )"""

    return f"""
        {_distinct("topics", _TOPIC)}, wanted AS (
            SELECT value FROM topics
            WHERE instr(:ranks, substr(value, 1, 1))
            AND (:kinds ISNULL OR substr(value, 2) IN (SELECT value FROM json_each(:kinds)))
            AND substr(value, 2) NOT IN (SELECT value FROM json_each(:without))
        )
        SELECT {_COLUMNS} FROM journal WHERE id IN (
            {ids("journal_by_topic", ":maids ISNULL")} UNION ALL
            {ids("journal_by_maid", f"{_HER} IN (SELECT value FROM json_each(:maids))")} UNION ALL
            {ids("journal_by_owner", "owner IN (SELECT value FROM json_each(:owners))")}
        ) ORDER BY id {order} LIMIT :limit"""


_OLDEST, _NEWEST = _candidates("ASC"), _candidates("DESC")
_MAIDS = f"{_distinct('maids', _HER)} SELECT value FROM maids WHERE value NOTNULL"


class Page(NamedTuple):
    rows: list[Row]  # Oldest first.
    more: bool
    newest: int  # The highest id in the whole journal, when the page was read.
    pruned: Mapping[str, int] = {}  # The highest id that has been pruned, by kind.
    more_news: bool = False  # In an overview: not all of the `more` is routine.

    @property
    def end(self) -> int:
        """The id after which a reader goes on, if this page has the first entries after its place."""
        return self.rows[-1].id if self.more else self.newest


def newest_id(db: sqlite3.Connection) -> int:
    row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'journal'").fetchone()
    return int(row[0]) if row else 0


def last_written_before(db: sqlite3.Connection, time: float) -> int:
    """Every entry up to this id happened before `time`, since `written` grows with the id."""
    query = "SELECT id FROM journal WHERE written < ? ORDER BY written DESC, id DESC LIMIT 1"
    row = db.execute(query, (time,)).fetchone()
    return int(row[0]) if row else 0


def least_important(db: sqlite3.Connection, limit: int) -> list[tuple[int, str, int]]:
    """The ids, kinds and sizes of the oldest entries of the lowest rank that there is."""
    query = f"""
        {_distinct("topics", _TOPIC)} SELECT id, kind, size FROM journal INDEXED BY journal_by_topic
        WHERE {_TOPIC} IN (
            SELECT value FROM topics WHERE substr(value, 1, 1) = (SELECT substr(min(value), 1, 1) FROM topics)
        ) ORDER BY id LIMIT ?"""
    return db.execute(query, (limit,)).fetchall()


def get(db: sqlite3.Connection, ids: Sequence[int]) -> list[Row]:
    query = f"SELECT {_COLUMNS} FROM journal WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return list(map(Row._make, db.execute(query, (dumps(ids),))))


def select(db: sqlite3.Connection, selection: Selection, after: int, limit: int, *, newest: bool) -> Page:
    """The first `limit` entries after an id, or the newest `limit` of them."""
    rows = _search(db, selection, after, limit + 1, newest=newest)
    pruned = dict(db.execute("SELECT kind, id FROM pruned"))
    return Page(sorted(rows[:limit]), len(rows) > limit, newest_id(db), pruned)


def overview(db: sqlite3.Connection, selection: Selection, after: int) -> Page:
    """The entries after an id, for a text. If they are too many, no rank or maid hides another."""
    if not (page := select(db, selection, after, NEWEST_OF_A_RANK // 10, newest=True)).more:
        return page  # A turn's news is seldom more, and then takes one query.
    rows, overflowing = [], set()
    for rank in ALL_RANKS:
        rows += (found := _search(db, selection, after, NEWEST_OF_A_RANK + 1, ranks=[rank]))
        if len(found) > NEWEST_OF_A_RANK:
            overflowing.add(rank)
            if rank != ROUTINE:
                rows += islice(_of_each_maid(db, selection, rank, after, found[-1].id), NEWEST_OF_A_RANK)
    return Page(sorted(rows), bool(overflowing), page.newest, page.pruned, bool(overflowing - {ROUTINE}))


def _of_each_maid(
    db: sqlite3.Connection, selection: Selection, rank: int, after: int, before: int
) -> Iterator[Row]:
    values = _values(db, selection, after, [rank]) | {"before": before, "limit": NEWEST_OF_A_MAID}
    for (maid,) in db.execute(_MAIDS).fetchall():
        found = db.execute(_NEWEST, values | {"maids": dumps([maid]), "owners": None}).fetchall()
        yield from filter(selection.matches, map(Row._make, found))


def _search(
    db: sqlite3.Connection,
    selection: Selection,
    after: int,
    limit: int,
    *,
    newest: bool = True,
    ranks: Collection[int] = ALL_RANKS,
) -> list[Row]:
    """In the order in which they are found. While candidates are refused, it asks for ever more at once."""
    values, at_once = _values(db, selection, after, ranks), limit
    rows: list[Row] = []
    while True:
        found = db.execute(_NEWEST if newest else _OLDEST, values | {"limit": at_once}).fetchall()
        rows += filter(selection.matches, map(Row._make, found))
        if len(rows) >= limit or len(found) < at_once:
            return rows[:limit]
        values["before" if newest else "after"] = found[-1][0]
        at_once = min(4 * at_once, MAX_AT_ONCE)


def _values(
    db: sqlite3.Connection, selection: Selection, after: int, ranks: Collection[int]
) -> dict[str, object]:
    if selection.since is not None:
        after = max(after, last_written_before(db, selection.since))
    group = selection.groups[0] if selection.groups else None
    if group is None and selection.visible_owners is not None:
        group = Group(owners=dict.fromkeys(selection.visible_owners))
    lists: dict[str, Collection[str] | None] = {
        "kinds": None if selection.kinds is None else {MISSED, *selection.kinds},
        "without": selection.without,
        "servers": selection.visible_servers if selection.server is None else [selection.server],
        "maids": ["", *(uuid for _, uuid in group.maids)] if group else None,
        "owners": group.owners if group else None,
    }
    values = {name: None if each is None else dumps(list(each)) for name, each in lists.items()}
    return {**values, "ranks": "".join(map(str, ranks)), "after": after, "before": 2**63 - 1}
