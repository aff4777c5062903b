"""Saves maids as they were last seen, and brings them back after a restart. Never a write per delta."""

import logging
import time
from collections.abc import Iterable, Mapping

import trio
from attrs import evolve

from bridge.errors import StoreError
from bridge.events import Departed, Events
from bridge.link.link import Link
from bridge.mirror.mirror import Mirror
from bridge.store import maids
from bridge.store.database import Database

log = logging.getLogger(__name__)

SAVE_EVERY = 20.0
GATHER_DEPARTURES = 0.25
EXPIRE_EVERY = 3600.0
# Maids are copied this many at a time, so that neither the event loop nor the store is held long.
SLICE = 250


class Keeper:
    def __init__(self, database: Database, links: Mapping[str, Link], events: Events) -> None:
        self.keep_days = 30.0
        self._database, self._links = database, links
        self._departed: dict[str, set[str]] = {}  # Not saved yet, by server.
        self._wake = trio.Event()
        self._saved_as_of: dict[str, float] = {}
        events.listen(Departed, self._note)

    async def restore(self, mirror: Mirror) -> None:
        now = mirror.clock()
        for id, seen in await maids.load(self._database, mirror.server, self._oldest(), time.time() - now):
            # The machine's date may have been put back.
            mirror.restore(id, evolve(seen, left_at=min(seen.left_at, now), true_at=min(seen.true_at, now)))

    def _note(self, event: Departed) -> None:
        waiting, departed = (
            self._departed.setdefault(event.server, set()),
            self._links[event.server].mirror.departed,
        )
        waiting.add(event.maid)
        if len(waiting) > 2 * len(departed):  # The disk has been failing for a while.
            waiting.intersection_update(departed)
        self._wake.set()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._save_departures)
            nursery.start_soon(self._expire)
            while True:
                await trio.sleep(SAVE_EVERY)
                await self.save_all()

    async def save(self, mirror: Mirror, ids: Iterable[str]) -> None:
        ids = list(ids)
        for start in range(0, len(ids), SLICE):
            seen = [(id, last) for id in ids[start : start + SLICE] if (last := mirror.last_seen(id))]
            await maids.save(self._database, mirror.server, seen, time.time() - mirror.clock())

    async def save_all(self, mirrors: Iterable[Mirror] | None = None, *, present: bool = True) -> None:
        for mirror in [link.mirror for link in self._links.values()] if mirrors is None else mirrors:
            departed, as_of = self._departed.pop(mirror.server, set()), mirror.true_at
            try:
                await self.save(mirror, departed)
                departed = set()
                if present and as_of != self._saved_as_of.get(mirror.server):
                    await self.save(mirror, mirror.maids)
                    self._saved_as_of[mirror.server] = as_of
            except StoreError as error:
                log.error("%s: cannot save the maids: %s", mirror.server, error)
            finally:
                if departed:
                    self._departed.setdefault(mirror.server, set()).update(departed)

    async def _save_departures(self) -> None:
        while True:
            await self._wake.wait()
            await trio.sleep(GATHER_DEPARTURES)
            self._wake = trio.Event()
            await self.save_all(present=False)

    async def _expire(self) -> None:
        while True:
            for link in self._links.values():
                mirror = link.mirror
                limit = mirror.clock() - self.keep_days * 86400
                for id in [id for id, gone in mirror.departed.items() if gone.true_at < limit]:
                    mirror.forget(id)
            try:
                await maids.expire(self._database, self._oldest())
            except StoreError as error:
                log.error("cannot drop old maids: %s", error)
            await trio.sleep(EXPIRE_EVERY)

    def _oldest(self) -> float:
        return time.time() - self.keep_days * 86400
