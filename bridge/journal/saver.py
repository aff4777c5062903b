"""Saves maids' records, brings them back at a start, and lets old ones expire."""

import sqlite3
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import TypeVar

from attrs import evolve, frozen

from bridge.base.events import Events
from bridge.base.store.database import Database
from bridge.game.mirror.mirror import Mirror
from bridge.game.mirror.targets import BoundTargets
from bridge.game.mirror.worlds import World, Worlds
from bridge.journal import maid_table as maids
from bridge.journal import server_table as servers
from bridge.journal.backlog import Backlog, records_changed_by
from bridge.journal.maid_table import Saved

# Maids are copied this many at a time, so that neither the event loop nor the store is held long.
SLICE = 200

T = TypeVar("T")


@frozen
class _Restored:
    mirror: Mirror
    at: float  # On the mirror's clock. Every time before this came from the store.
    shift: float  # From the mirror's clock to Unix time, as it was then.


def _with_earlier(mirror: Mirror, uuids: Iterable[str]) -> dict[str, None]:
    """Once she is saved her `was` is no news, so a revival that is not saved with her is lost in a crash."""
    found: dict[str, None] = {}
    walked = set()
    for uuid in uuids:
        found[uuid] = None
        for older in mirror.lineage.before(uuid):
            found[older] = None
            if older in walked or older not in mirror.departures.unsaved:
                break
            walked.add(older)
    return found


class Saver:
    def __init__(self, database: Database, events: Events, bound: BoundTargets, backlog: Backlog) -> None:
        self._database, self._events, self._bound, self._backlog = database, events, bound, backlog
        self._servers: dict[str, _Restored] = {}
        self._saved_worlds: dict[str, list[World]] = {}
        self._all_saved_as_of: dict[str, float] = {}

    async def restore(self, mirror: Mirror) -> None:
        records = await maids.load(self._database, mirror.server)
        replacements = await maids.load_replacements(self._database, mirror.server)
        first_ids = await maids.load_first_ids(self._database, mirror.server)
        mirror.worlds = Worlds(mirror.server, await servers.load_worlds(self._database, mirror.server))
        self._saved_worlds[mirror.server] = list(mirror.worlds)
        now = mirror.clock()
        shift = self._events.now() - now
        for uuid, record in records:
            # The machine's date may have been put back.
            left_at, true_at = min(record.left_at - shift, now), min(record.true_at - shift, now)
            mirror.restore(uuid, evolve(record, left_at=left_at, true_at=true_at))
        mirror.departures.load_lineage(replacements, first_ids)
        self._servers[mirror.server] = _Restored(mirror, now, shift)

    def drop(self, server: str) -> None:
        self._servers.pop(server, None)
        self._all_saved_as_of.pop(server, None)

    def has_game(self) -> bool:
        return any(server.mirror.connected for server in self._servers.values())

    def _unix_time(self, server: _Restored, time: float) -> float:
        """A time from the store goes back as it came, even if the date was wrong at the start."""
        return time + (server.shift if time < server.at else self._events.now() - server.mirror.clock())

    def copy(self, name: str, uuids: Iterable[str]) -> list[Saved]:
        """What the store should now hold under these UUIDs, and under the earlier ones that it lacks."""
        if (server := self._servers.get(name)) is None:
            return []
        mirror, copies = server.mirror, []
        for uuid in _with_earlier(mirror, uuids):
            if record := mirror.last_seen(uuid):
                left_at, true_at = (
                    self._unix_time(server, each) for each in (record.left_at, record.true_at)
                )
                record = evolve(record, left_at=left_at, true_at=true_at)
            first_id = mirror.lineage.first(uuid) if uuid in mirror.lineage else None
            copies.append(Saved(name, uuid, record, mirror.lineage.replaced.get(uuid), first_id))
        return copies

    async def save(self, server: str, uuids: Iterable[str]) -> None:
        """A maid whose entry still waits is left to that entry. Saved before it, a crash would lose it."""
        uuids = list(uuids)
        for start in range(0, len(uuids), SLICE):
            waiting = records_changed_by(self._backlog.drafts.values())
            some = (uuid for uuid in uuids[start : start + SLICE] if (server, uuid) not in waiting)
            await self.write(self.copy(server, some), lambda db: None)

    async def write(self, copies: list[Saved], also: Callable[[sqlite3.Connection], T]) -> T:
        """One transaction. It has the worlds too, so that nothing on disk names a world that is not there."""
        worlds = self._unsaved_worlds()

        def work(db: sqlite3.Connection) -> T:
            for server, each in worlds.items():
                servers.write_worlds(db, server, each)
            maids.write(db, copies)
            return also(db)

        result = await self._database.write(work)
        self._saved_worlds |= worlds
        return result

    def _unsaved_worlds(self) -> dict[str, list[World]]:
        now = {name: list(server.mirror.worlds) for name, server in self._servers.items()}
        return {name: worlds for name, worlds in now.items() if worlds != self._saved_worlds[name]}

    async def save_worlds(self) -> None:
        if self._unsaved_worlds():
            await self.write([], lambda db: None)

    async def save_some_departures(self) -> bool:
        """Whether there were any to save."""
        for name, server in self._servers.items():
            departures = server.mirror.departures
            if uuids := list(islice(departures.unsaved, SLICE)):
                for uuid in uuids:
                    del departures.unsaved[uuid]
                try:
                    await self.save(name, uuids)
                except BaseException:
                    for uuid in uuids:
                        departures.mark_unsaved(uuid)
                    raise
                return True
        return False

    def present_and_unsaved(self) -> list[Mirror]:
        """The mirrors that have heard from their game since all their maids were last saved."""
        mirrors = (server.mirror for server in self._servers.values())
        return [
            each for each in mirrors if each.true_at > self._all_saved_as_of.get(each.server, -float("inf"))
        ]

    async def note_all_saved(self, server: str, as_of: float) -> None:
        if server not in self._all_saved_as_of:
            await self._database.write(partial(servers.write_all_saved, server=server))
        self._all_saved_as_of[server] = as_of

    async def expire(self, before: float) -> None:
        """Forget what is older than this Unix time, except a maid whom a chat is bound to, dead or alive."""
        for server in self._servers.values():
            departures, lineage = server.mirror.departures, server.mirror.lineage
            for uuid, gone in list(departures.records.items()):
                if self._unix_time(server, gone.true_at) < before and not departures.is_bound(uuid):
                    departures.forget(uuid)
            for old in [old for old, each in lineage.replaced.items() if each.time < before]:
                if old not in departures.records:
                    lineage.skip(old)
            departures.trim()

        configured, targets = list(self._servers), set(self._bound.targets)
        with_bindings = {server for server, _ in targets}

        def is_bound(server: str, owner: str) -> bool:
            return server in with_bindings or ("", owner) in targets

        await self._database.write(lambda db: maids.expire_other_servers(db, configured, before, is_bound))
