"""The one task that writes entries and maids. Nobody who commands or reads the mirror waits for it."""

import logging
import math
import sqlite3
from functools import partial
from itertools import groupby
from operator import itemgetter

import trio

from bridge.base.errors import StoreError
from bridge.base.events import Events, EventsStored, LineUnheard
from bridge.base.jsontext import loads
from bridge.base.store.database import Database
from bridge.journal import entry_table as table
from bridge.journal import server_table as servers
from bridge.journal import totals
from bridge.journal.backlog import Backlog, records_changed_by
from bridge.journal.entries import Row
from bridge.journal.kinds import LINK
from bridge.journal.retention import Retention
from bridge.journal.rewriting import Rewriter
from bridge.journal.saver import SLICE, Saver
from protocol.messages import CHAT, GATHERED, NOT_RECORDED

log = logging.getLogger(__name__)

GATHER = 0.25  # Seconds for which entries are gathered into one transaction, unless a game waits for its ack.
RETRY_AFTER = 2.0
SAVE_EVERY = 20.0
EXPIRE_EVERY = 3600.0
PRUNE_TO = 0.95  # Of the journal's limit, so that not every write is followed by pruning.
PRUNE_AFTER_COUNTS = 100_000  # So many more rows of totals than their limit there can be.


class Writer:
    def __init__(
        self,
        database: Database,
        events: Events,
        backlog: Backlog,
        saver: Saver,
        retention: Retention,
        rewriter: Rewriter,
    ) -> None:
        self._backlog = backlog
        self.max_bytes = math.inf
        self.failing = False
        self.newest = 0  # The id of the last entry on disk.
        self._last_rows: list[Row] = []
        self._database, self._events = database, events
        self._saver, self._retention, self._rewriter = saver, retention, rewriter
        self._save_due = self._expiry_due = 0.0
        self._too_large = False
        self._counts = 0  # Added to the totals since those were pruned.
        self._declined = 0  # The players of the lines up to this ticket have been told of a failure.
        self._round_over = trio.Event()  # Of the next round to start.
        self._entries_written = trio.lowlevel.ParkingLot()

    async def run(self) -> None:
        backlog = self._backlog
        self._save_due = trio.current_time() + SAVE_EVERY
        backlog.wake_writer()  # After a fault, work may be waiting that nobody will announce again.
        while True:
            with trio.move_on_at(min(self._save_due, self._expiry_due)):
                await backlog.has_work.wait()
                with trio.move_on_after(GATHER):
                    await backlog.is_urgent.wait()
            backlog.has_work, backlog.is_urgent = trio.Event(), trio.Event()
            round_over, self._round_over = self._round_over, trio.Event()
            try:
                await self._write_what_is_due()
                self.failing = False
            except StoreError as error:
                self._failed(error)
            finally:
                round_over.set()
            if self.failing:
                await trio.sleep(RETRY_AFTER)
                backlog.wake_writer(urgent=True)

    async def write_backlog(self, within: float) -> None:
        """Give the entries that wait now a short time to reach the disk, so that a reader finds them."""
        last = next(reversed(self._backlog.drafts), None)
        if last is not None:
            self._backlog.wake_writer(urgent=True)
            with trio.move_on_after(within):
                while last in self._backlog.drafts and not self.failing:
                    await self._entries_written.park()

    async def next_rows(self) -> list[Row]:
        """Wait for new entries, and give those of the last transaction that had any."""
        newest = self.newest
        while self.newest == newest:
            await self._entries_written.park()
        return self._last_rows

    async def save_everything(self) -> None:
        """Return when the backlog and all the maids are on disk, or when one try at that has failed."""
        self._save_due = 0.0
        self._backlog.wake_writer(urgent=True)
        await self._round_over.wait()

    def expire_now(self) -> None:
        self._expiry_due = 0.0
        self._backlog.wake_writer()

    async def _write_what_is_due(self) -> None:
        """Entries come first at every step, so that no long job keeps a game waiting for its ack."""
        now = trio.current_time()
        if expiring := now >= self._expiry_due:
            self._expiry_due = now + SAVE_EVERY  # If this try fails.
            await self._saver.expire(self._retention.cutoff())
            await self._retention.save()
        await self._write_entries()
        await self._saver.save_worlds()
        while await self._saver.save_some_departures():
            await self._write_entries()
        if now >= self._save_due:
            self._save_due = now + SAVE_EVERY
            await self._save_present()
        if expiring or self._counts >= PRUNE_AFTER_COUNTS:
            await self._database.write(partial(totals.prune, before=self._retention.cutoff()))
            self._counts = 0
        if expiring or self._too_large:
            await self._prune()
            await self._rewriter.catch_up()
        if expiring:
            self._expiry_due = now + EXPIRE_EVERY

    async def _save_present(self) -> None:
        for mirror in self._saver.present_and_unsaved():
            uuids, as_of = list(mirror.maids), mirror.true_at
            for start in range(0, len(uuids), SLICE):
                await self._write_entries()
                await self._saver.save(mirror.server, uuids[start : start + SLICE])
            await self._saver.note_all_saved(mirror.server, as_of)

    async def _prune(self) -> None:
        before, size, now = self._retention.cutoff(), self.max_bytes * PRUNE_TO, self._events.now()
        while await self._database.write(lambda db: table.prune(db, before, size, now)):
            await self._write_entries()
        self._too_large = False

    async def _write_entries(self) -> None:
        """Write only those that wait now, so that a flood cannot starve the other jobs."""
        for _ in range(math.ceil(len(self._backlog.drafts) / SLICE)):
            await self._backlog.wait_while_held()
            if taken := self._backlog.take(SLICE):
                await self._write(taken)

    async def _write(self, taken: dict[int, Row]) -> None:
        drafts, now = list(taken.values()), self._events.now()
        about = records_changed_by(drafts)
        records = [
            copy
            for server, maids_there in groupby(sorted(about), itemgetter(0))
            for copy in self._saver.copy(server, [uuid for _, uuid in maids_there])
        ]
        runs = {(each.server, each.run): each.n for each in drafts if each.run}

        def work(db: sqlite3.Connection) -> tuple[int, list[Row], float]:
            for (server, run), n in runs.items():
                servers.write_run(db, server, run, n)
            for draft in drafts:
                if draft.kind == LINK:
                    servers.write_down(db, draft.server, draft.world, loads(draft.data)["down"])
            counts = totals.add(db, (each for each in drafts if each.kind == GATHERED))
            return counts, *table.append(db, [each for each in drafts if each.kind != GATHERED], now)

        counts, rows, size = await self._saver.write(records, work)
        self._counts += counts
        self._too_large = size > self.max_bytes
        self.failing = False
        self._backlog.written(taken, now)
        if rows:
            self.newest, self._last_rows = rows[-1].id, rows
        self._entries_written.unpark_all()
        for (server, run), n in runs.items():
            self._events.publish(EventsStored(server, now, run, n))

    def _failed(self, error: StoreError) -> None:
        self.failing = True
        log.error("cannot write the journal and the maids; reads and commands go on: %s", error)
        self._entries_written.unpark_all()
        for ticket, draft in list(self._backlog.drafts.items()):
            if draft.kind == CHAT and draft.private and ticket > self._declined:
                self._declined = ticket
                self._events.publish(
                    LineUnheard(
                        draft.server, draft.time, draft.maid, draft.owner, draft.run, draft.n, NOT_RECORDED
                    )
                )
