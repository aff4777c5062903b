"""The journal's one door. The rest of the daemon uses nothing that lies behind it."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise

import trio
from attrs import evolve

from bridge.access.chats import Chats
from bridge.base.errors import StoreError
from bridge.base.events import Events
from bridge.base.store.database import Database
from bridge.base.supervise import supervised
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.targets import BoundTargets
from bridge.journal import erasing, searching, server_table, totals
from bridge.journal.backlog import HOLD_AT_MOST, Backlog
from bridge.journal.entries import Row, Selection
from bridge.journal.erasing import Doomed
from bridge.journal.observer import Observer
from bridge.journal.retention import Retention
from bridge.journal.rewriting import Rewriter
from bridge.journal.saver import Saver
from bridge.journal.searching import Page
from bridge.journal.writer import RETRY_AFTER, Writer
from protocol.messages import GATHERED

MAX_DRAFTS_SEARCHED = 1000
FOLLOWED_AT_ONCE = 200
WAIT_FOR_LOCK = 0.3


class Journal:
    def __init__(self, database: Database, events: Events, bound: BoundTargets, chats: Chats) -> None:
        self._database, self._now = database, events.now
        self._backlog = backlog = Backlog()
        self._saver = Saver(database, events, bound, backlog)
        self._retention = Retention(database, events)
        self._rewriter = Rewriter(database, self._saver.has_game)
        self._writer = Writer(database, events, backlog, self._saver, self._retention, self._rewriter)
        self._observer = Observer(events, backlog, chats)

    # Its life.

    def configure(self, keep_days: float, journal_megabytes: float) -> None:
        limits = keep_days, journal_megabytes * 1024 * 1024
        if limits != (self._retention.keep_days, self._writer.max_bytes):
            self._retention.keep_days, self._writer.max_bytes = limits
            self._writer.expire_now()

    async def load(self) -> None:
        self._writer.newest = await self._database.read(searching.newest_id)
        await self._retention.load()
        await self._rewriter.catch_up()

    async def attach(self, mirror: Mirror) -> None:
        """Give a new mirror what the store has of its server, and record it from now on."""
        memory = await server_table.load(self._database, mirror.server)
        await self._saver.restore(mirror)
        self._observer.watch(mirror, memory)

    def detach(self, server: str) -> None:
        self._observer.unwatch(server)
        self._saver.drop(server)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(supervised, "the journal's writer", self._writer.run)
            nursery.start_soon(supervised, "the watch on links", self._observer.watch_links)

    # Writing. Entries come from the daemon's events, so a caller can only hasten them.

    @property
    def failing(self) -> bool:
        """Whether the last try to write has failed."""
        return self._writer.failing

    def has_unwritten(self, selection: Selection) -> bool:
        drafts = islice(self._backlog.drafts.values(), MAX_DRAFTS_SEARCHED)
        return any(each.kind != GATHERED and selection.matches(each) for each in drafts)

    async def flush(self, within: float) -> None:
        """Give the entries that wait now a short time to reach the disk, so that a reader finds them."""
        await self._writer.write_backlog(within)

    async def save_maids(self, server: str, ids: Iterable[str]) -> None:
        await self._saver.save(server, list(ids))

    async def save_everything(self) -> None:
        """Return when all entries and maids are on disk, or when one try at that has failed."""
        await self._writer.save_everything()

    async def count(self, doomed: Doomed) -> int:
        await self.flush(HOLD_AT_MOST)
        slices = await self._slices()
        return sum(
            [await self._database.read(partial(erasing.count, doomed=doomed, ids=ids)) for ids in slices]
        )

    async def _slices(self) -> list[tuple[int, int]]:
        ends = [0]
        while end := await self._database.read(partial(erasing.slice_end, after=ends[-1])):
            ends.append(end)
        return list(pairwise(ends))

    async def erase(self, doomed: Doomed) -> int:
        """Give how many entries went. The file may hold scraps of them until `scrub`."""
        await self.save_everything()
        if self.failing:
            raise StoreError("the store cannot be written now, so nothing was erased")
        erased = 0
        with trio.CancelScope(shield=True):  # Or only a part of them would be gone.
            for ids in await self._slices():
                if gone := await self._database.write(partial(erasing.erase, doomed=doomed, ids=ids)):
                    erased += gone
                    self._rewriter.may_hold_scraps = True
            if doomed.with_totals:
                await self._database.write(partial(erasing.erase_totals, doomed=doomed))
                self._rewriter.may_hold_scraps = True
        return erased

    async def scrub(self) -> None:
        await self._rewriter.scrub()

    # Reading, of what is on disk.

    @property
    def newest(self) -> int:
        """The id of the last entry."""
        return self._writer.newest

    def cutoff(self) -> float:
        """The time before which nothing is kept."""
        return self._retention.cutoff()

    async def read(self, selection: Selection, after: int, limit: int, *, newest: bool = False) -> Page:
        """The first `limit` entries after an id, or the newest `limit` of them."""
        return await self._page(
            after, lambda db: searching.select(db, selection, after, limit, newest=newest)
        )

    async def overview(self, selection: Selection, after: int) -> Page:
        """All the entries after an id or, if they are too many, the newest of each rank and of each maid."""
        return await self._page(after, lambda db: searching.overview(db, selection, after))

    async def _page(self, after: int, work: Callable[[sqlite3.Connection], Page]) -> Page:
        if after >= self.newest:
            return Page([], False, self.newest)
        return await self._database.read(work, wait=WAIT_FOR_LOCK)

    async def follow(self, select: Callable[[], Selection], after: int) -> Page:
        """Wait for entries after an id, and give the first of them that are selected, which may be none.

        A reader who is up to date gets them from the writer. For others it waits until the store can be read.
        """
        await trio.lowlevel.checkpoint_if_cancelled()
        if after == self.newest and (written := await self._writer.next_rows())[0].id == after + 1:
            return Page(list(filter(select().matches, written)), False, written[-1].id)
        while True:
            with suppress(StoreError):  # `status` and the log tell of it.
                return await self.read(select(), after, FOLLOWED_AT_ONCE)
            await trio.sleep(RETRY_AFTER)

    async def get(self, id: int) -> Row | None:
        return next(iter(await self.get_all([id])), None)

    async def get_all(self, ids: Sequence[int]) -> list[Row]:
        """Those that are still there."""
        return await self._database.read(lambda db: searching.get(db, ids))

    async def has_missed(self, selection: Selection, since: float) -> bool:
        return bool((await self.read(evolve(selection, kinds=frozenset(), since=since), 0, 1)).rows)

    async def totals(self, selection: Selection, since: float) -> tuple[int, list[totals.Sum]]:
        """What was gathered from the hour of that time on, or as far back as is kept; and from when."""
        since, now = max(since, self.cutoff()), self._now()
        return await self._database.read(lambda db: totals.read(db, selection, since, now))
