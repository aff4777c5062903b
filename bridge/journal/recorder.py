"""The parts of this package, put together."""

import trio

from bridge.events import Events
from bridge.journal import server_table as servers
from bridge.journal.backlog import Backlog
from bridge.journal.journal import Journal
from bridge.journal.observer import Observer, VoiceOf
from bridge.journal.retention import Retention
from bridge.journal.saver import Saver
from bridge.journal.writer import Writer
from bridge.mirror.bound import Bound
from bridge.mirror.mirror import Mirror
from bridge.store.database import Database
from bridge.supervise import supervised


class Recorder:
    def __init__(self, database: Database, events: Events, bound: Bound, voice_of: VoiceOf) -> None:
        self.journal = Journal(database)
        backlog = Backlog()
        self.saver = Saver(database, events, bound, backlog)
        self.retention = Retention(database, events)
        self.writer = Writer(database, events, backlog, self.journal, self.saver, self.retention)
        self._observer = Observer(events, backlog, voice_of)
        self._database = database

    def configure(self, keep_days: float, journal_megabytes: float) -> None:
        limits = keep_days, journal_megabytes * 1024 * 1024
        if limits != (self.retention.keep_days, self.writer.max_bytes):
            self.retention.keep_days, self.writer.max_bytes = limits
            self.writer.expire_now()

    async def load(self) -> None:
        await self.journal.load()
        await self.retention.load()

    async def attach(self, mirror: Mirror) -> None:
        """Give a new mirror what the store has of its server, and record it from now on."""
        memory = await servers.load(self._database, mirror.server)
        await self.saver.restore(mirror)
        self._observer.watch(mirror, memory)

    def detach(self, server: str) -> None:
        self._observer.unwatch(server)
        self.saver.drop(server)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(supervised, "the journal's writer", self.writer.run)
            nursery.start_soon(supervised, "the watch on links", self._observer.watch_links)
