"""The journal as its readers see it: only what is on disk. The newest entries are also kept in memory."""

import sqlite3
from collections import deque
from collections.abc import Callable, Mapping
from itertools import takewhile

import trio

from bridge.base.store.database import Database
from bridge.journal import entry_table as table
from bridge.journal import kinds
from bridge.journal.entries import Row, Selection
from bridge.journal.entry_table import Page
from bridge.journal.kinds import MISSED

CACHE_BYTES = 512 * 1024  # As rows count on disk. In memory they take about twice that.
WAIT_FOR_LOCK = 0.3


class Reader:
    def __init__(self, database: Database) -> None:
        self.newest = 0
        self._database = database
        self._pruned: Mapping[str, int] = {}
        self._cache: deque[Row] = deque()  # Its ids have no gaps, and end at `newest`.
        self._cache_bytes = 0
        self._readers = trio.lowlevel.ParkingLot()

    async def load(self) -> None:
        self.newest, self._pruned, rows = await self._database.read(
            lambda db: (table.newest_id(db), table.pruned_ids(db), table.latest(db, CACHE_BYTES))
        )
        self._cache, self._cache_bytes = deque(rows), sum(map(table.size_of, rows))

    # What the writer calls.

    def note_written(self, rows: list[Row]) -> None:
        if rows[0].id != self.newest + 1:
            self.drop_cache()
        self._cache += rows
        self._cache_bytes += sum(map(table.size_of, rows))
        self.newest = rows[-1].id
        self._drop_from_cache(up_to=0)
        self._readers.unpark_all()

    def note_pruned(self, pruned: Mapping[str, int]) -> None:
        self._pruned = pruned
        self._drop_from_cache(up_to=max(pruned.values(), default=0))

    def drop_cache(self) -> None:
        """Call it when entries on disk have changed."""
        self._drop_from_cache(up_to=self.newest)

    def _drop_from_cache(self, up_to: int) -> None:
        while self._cache and (self._cache[0].id <= up_to or self._cache_bytes > CACHE_BYTES):
            self._cache_bytes -= table.size_of(self._cache.popleft())

    # What readers call.

    async def wait_for_entry(self, after: int) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        while self.newest <= after:
            await self._readers.park()

    async def read(self, selection: Selection, after: int, limit: int, *, newest: bool = False) -> Page:
        """The first `limit` entries after an id, or the newest `limit` of them."""
        if self._is_cached(after):
            page = self.in_memory(selection, after)
            rows = page.rows
            return page._replace(rows=rows[-limit:] if newest else rows[:limit], more=len(rows) > limit)
        return await self._from_disk(lambda db: table.select(db, selection, after, limit, newest=newest))

    async def overview(self, selection: Selection, after: int) -> Page:
        if self._is_cached(after):
            return self.in_memory(selection, after)
        return await self._from_disk(lambda db: table.overview(db, selection, after))

    def in_memory(self, selection: Selection, after: int) -> Page:
        later = takewhile(lambda row: row.id > after, reversed(self._cache))
        rows, more = list(filter(selection.matches, later))[::-1], not self._is_cached(after)
        return Page(rows, more, self.newest, self._pruned, more)

    def _is_cached(self, after: int) -> bool:
        return after >= self.newest - len(self._cache)

    async def _from_disk(self, work: Callable[[sqlite3.Connection], Page]) -> Page:
        return await self._database.read(work, wait=WAIT_FOR_LOCK)

    async def get(self, id: int) -> Row | None:
        if id > self.newest:
            return None
        if id > self.newest - len(self._cache):
            return self._cache[id - self.newest - 1]
        return await self._database.read(lambda db: table.get(db, id))


def highest_pruned(page: Page, selection: Selection) -> int:
    """The highest id that has been pruned, of the kinds that this reader asks for. All get `missed`."""
    if selection.kinds is None:
        return max(page.pruned.values(), default=0)
    return max(page.pruned.get(kinds.of(kind).id, 0) for kind in (MISSED, *selection.kinds))
