"""Whole records that a frame brings: who is new, who is back, and what differs from the record before."""

from collections.abc import Iterator, Mapping

from bridge.base.events import Arrived, Event, How
from bridge.game.mirror.departed import Departures
from bridge.game.mirror.index import Index
from bridge.game.mirror.records import UNSEEN
from bridge.game.mirror.revival import claimed_by
from protocol.messages import Changes, Maid
from protocol.values import difference


class Arrivals:
    """Those of one delta or one snapshot."""

    def __init__(self, index: Index, departures: Departures) -> None:
        self.newcomers: list[str] = []  # Their UUIDs are new to us.
        self.with_was: list[str] = []  # Their `was` or `earlier` is new to us.
        self._index, self._departures = index, departures
        self._how: dict[str, How] = {}

    def take(self, maids: Mapping[str, Maid], old: Mapping[str, Maid], changes: Changes) -> None:
        """Where a record replaces a present maid's, the values that differ go into `changes`."""
        for uuid, maid in maids.items():
            before = old.get(uuid)
            if before and before.values != maid.values:
                changes[uuid] = difference(before.values, maid.values)
            if before is None or before.identity != maid.identity:
                self._take_one(uuid, maid, before)

    def _take_one(self, uuid: str, maid: Maid, before: Maid | None) -> None:
        if before:
            self._how[uuid] = "stayed"
        elif self._departures.has_known(uuid):
            gone = self._departures.records.pop(uuid, None)  # Her record may have expired.
            before = gone.maid if gone else None
            self._how[uuid] = "stayed" if gone and (gone.reason == UNSEEN or gone.glimpsed) else "returned"
        else:
            self._how[uuid] = "new"
            self.newcomers.append(uuid)
        if (claimed := claimed_by(maid)) and (before is None or claimed != claimed_by(before)):
            self.with_was.append(uuid)
        if before is None:
            self._index.add(uuid, maid)
        elif before.identity != maid.identity:
            self._index.discard(uuid, before)
            self._index.add(uuid, maid)

    def events(self, server: str, time: float, maids: Mapping[str, Maid]) -> Iterator[Event]:
        for uuid, how in self._how.items():
            yield Arrived(server, time, uuid, maids[uuid].owner, maids[uuid].name, how)
