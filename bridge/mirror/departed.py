"""One server's departed maids: their last records, who replaced whom, and who is forgotten first."""

from collections.abc import Iterator, Mapping
from itertools import islice

from attrs import evolve

from bridge.events import Events, Forgotten, Revived
from bridge.mirror.bound import Bound
from bridge.mirror.index import Index, owner_of
from bridge.mirror.lineage import Evidence, Lineage, Replacement
from bridge.mirror.records import DIED, UNLOADED, UNSEEN, Departure
from bridge.mirror.revival import by_name_and_owner, named_by_was, twin_key, twins
from protocol.limits import MAX_MAIDS
from protocol.messages import Maid

MAX_DEPARTED = 5000
MAX_BOUND_DEPARTED = MAX_MAIDS + MAX_DEPARTED  # Bound maids are forgotten only beyond this many records.
MAX_UNSAVED = 4 * MAX_BOUND_DEPARTED
LATE_DEATH_WITHIN = 60.0  # News of a death may follow the snapshot that shows her revived.
_FEW = 16


class Departures:
    def __init__(self, server: str, index: Index, events: Events, bound: Bound) -> None:
        self.records: dict[str, Departure] = {}  # Oldest first.
        self.unsaved: dict[str, None] = {}  # The UUIDs whose record or replacement the store lacks.
        self.lineage = Lineage(self.mark_unsaved, lambda uuid: (server, uuid) in bound.targets)
        self._server, self._index, self._events, self._bound = server, index, events, bound
        self._unmatched: dict[str, float] = {}  # Newcomers who have a departed twin, and when they came.

    def mark_unsaved(self, uuid: str) -> None:
        self.unsaved[uuid] = None
        if len(self.unsaved) > MAX_UNSAVED:  # The disk has been failing for a long time.
            del self.unsaved[next(iter(self.unsaved))]

    def add(self, uuid: str, departure: Departure) -> None:
        self.records[uuid] = departure
        self._unmatched.pop(uuid, None)
        self.mark_unsaved(uuid)

    def has_known(self, uuid: str) -> bool:
        return uuid in self.records or uuid in self.lineage.replaced or uuid in self.lineage.predecessor

    def take_back(self, uuid: str) -> Departure | None:
        """She is in the world again, so nobody has replaced her."""
        if uuid in self.lineage.replaced:
            self.lineage.undo(uuid)
        return self.records.pop(uuid, None)

    def correct_to_death(self, uuid: str) -> Departure | None:
        """The corrected record, if hers gave no cause or a wrong one."""
        gone = self.records.get(uuid)
        if gone is None or gone.reason not in (UNLOADED, UNSEEN):
            return None
        self.add(uuid, gone := evolve(gone, reason=DIED, seen=True))
        if (replacement := self.lineage.replaced.get(uuid)) and replacement.evidence == "guess":
            self.lineage.restore(uuid, replacement._replace(evidence="died"))
        return gone

    def is_bound(self, uuid: str) -> bool:
        """Whether a chat is about this departed maid, under this UUID."""
        targets = self._bound.targets
        if not targets or uuid in self.lineage.replaced:
            return False
        if ("", owner_of(self.records[uuid].maid)) in targets:
            return True
        return any((self._server, each) in targets for each in self.lineage.family(uuid))

    def forget(self, uuid: str) -> None:
        maid = self.records.pop(uuid).maid
        self._index.discard(uuid, maid)
        self.mark_unsaved(uuid)
        self._events.publish(Forgotten(self._server, self._events.now(), uuid, maid.owner))

    def trim(self) -> None:
        """The oldest go, but no crowd of passers-by pushes out a chat's own maid."""
        if (surplus := len(self.records) - MAX_DEPARTED) > 0:
            for uuid in list(islice((each for each in self.records if not self.is_bound(each)), surplus)):
                self.forget(uuid)
            for uuid in list(islice(self.records, max(0, len(self.records) - MAX_BOUND_DEPARTED))):
                self.forget(uuid)

    def find_revivals(
        self, with_was: list[str], newcomers: list[str], maids: Mapping[str, Maid], now: float
    ) -> Iterator[Revived]:
        """`with_was` are those whose `was` is news, and `newcomers` those whose UUID is new to us."""
        for uuid in with_was:
            old = named_by_was(uuid, maids, self.lineage) if uuid in maids else None
            if old and self._is_remembered(old):
                yield self._replace(old, uuid, maids[uuid], "was")
        if not (self.records and newcomers):
            return
        if len(newcomers) > _FEW:  # Then one pass over the departed costs less than a search for each.
            names = {gone.maid.name for gone in self.records.values()}
            newcomers = [uuid for uuid in newcomers if uuid in maids and maids[uuid].name in names]
        groups = by_name_and_owner(
            (each for each in newcomers if each not in self.lineage.predecessor), maids
        )
        if len(groups) > _FEW:
            departed = {twin_key(gone.maid) for gone in self.records.values()}
            groups = {key: group for key, group in groups.items() if key in departed}
        for group in groups.values():
            for uuid in group:
                self._unmatched.setdefault(uuid, now)
            for old, new, evidence in twins(group, maids, self.records, self._index, self.lineage, now):
                yield self._replace(old, new, maids[new], evidence)

    def find_late_revival(self, dead: str, maids: Mapping[str, Maid], now: float) -> Iterator[Revived]:
        """Her death was not known when the newcomers came, so look at them again."""
        gone = self.records[dead]
        self._unmatched = {
            id: came for id, came in self._unmatched.items() if now - came <= LATE_DEATH_WITHIN
        }
        later = (id for id, came in self._unmatched.items() if came >= gone.left_at and id in maids)
        new = next((id for id in later if twin_key(maids[id]) == twin_key(gone.maid)), None)
        if new and dead not in self.lineage.replaced:
            yield self._replace(dead, new, maids[new], "died")

    def _is_remembered(self, uuid: str) -> bool:
        """Even when her record has expired, a binding or an older UUID may lead to her."""
        return (
            uuid in self.records
            or uuid in self.lineage.predecessor
            or (self._server, uuid) in self._bound.targets
        )

    def _replace(self, old: str, new: str, maid: Maid, evidence: Evidence) -> Revived:
        time = self._events.now()
        self.lineage.replace(old, Replacement(new, evidence, time))
        self._unmatched.pop(new, None)
        return Revived(self._server, time, new, maid.owner, maid.name, old, evidence == "guess")
