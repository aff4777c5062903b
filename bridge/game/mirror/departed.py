"""One server's departed maids: their last records, who replaced whom, and who is forgotten first."""

from collections.abc import Iterable, Mapping
from itertools import islice

from bridge.base.events import Events, Forgotten
from bridge.game.mirror.index import Index, owner_of
from bridge.game.mirror.lineage import Lineage, Replacement
from bridge.game.mirror.records import DIED, Departure
from bridge.game.mirror.targets import BoundTargets
from protocol.limits import MAX_EARLIER, MAX_MAIDS

MAX_DEPARTED = 5000
MAX_BOUND_DEPARTED = MAX_MAIDS + MAX_DEPARTED  # Bound maids are forgotten only beyond this many records.
MAX_UNSAVED = 4 * MAX_BOUND_DEPARTED
OLD_LIVES_KEPT = 16  # Records of one maid. Each is looked at when she is sought by name or owner.


class Departures:
    def __init__(self, server: str, index: Index, events: Events, bound: BoundTargets) -> None:
        self.records: dict[str, Departure] = {}  # Oldest first.
        self.unsaved: dict[str, None] = {}  # The UUIDs whose record or replacement the store lacks.
        self.lineage = bound.lineages[server] = Lineage(self.mark_unsaved, self.is_target)
        self._server, self._index, self._events, self._bound = server, index, events, bound
        self._revived: dict[str, None] = {}  # Since the last `trim`.

    def mark_unsaved(self, uuid: str) -> None:
        self.unsaved[uuid] = None
        if len(self.unsaved) > MAX_UNSAVED:  # The disk has been failing for a long time.
            del self.unsaved[next(iter(self.unsaved))]

    def add(self, uuid: str, departure: Departure) -> None:
        self.records[uuid] = departure
        self.mark_unsaved(uuid)

    def has_known(self, uuid: str) -> bool:
        return uuid in self.records or uuid in self.lineage

    def load_lineage(self, replaced: Iterable[tuple[str, Replacement]], firsts: Mapping[str, str]) -> None:
        """Call it once the records are loaded. An older store has her former name only in her old record."""

        def with_name(old: str, each: Replacement) -> Replacement:
            gone = self.records.get(old)
            return each._replace(names=(gone.maid.name,)) if gone and not each.names else each

        self.lineage.load([(old, with_name(old, each)) for old, each in replaced], firsts)
        self._revived = dict.fromkeys(self.lineage.predecessor)

    def note_revived(self, uuid: str) -> None:
        self._revived[uuid] = None

    def is_target(self, uuid: str) -> bool:
        """Whether a binding names this very UUID."""
        return (self._server, uuid) in self._bound.targets

    def is_bound(self, uuid: str) -> bool:
        """Whether a chat is about this departed maid, under this UUID."""
        targets = self._bound.targets
        if not targets or uuid in self.lineage.replaced:
            return False
        if ("", owner_of(self.records[uuid].maid)) in targets:
            return True
        return any(map(self.is_target, self.lineage.family(uuid)))

    def forget(self, uuid: str) -> None:
        gone = self.records.pop(uuid)
        maid = gone.maid
        if maid.owner and (gone.reason == DIED or not gone.seen):
            self.lineage.remember(uuid)  # She may be revived at any time, and then keeps her first UUID.
        self._index.discard(uuid, maid)
        self.mark_unsaved(uuid)
        self._events.publish(Forgotten(self._server, self._events.now(), uuid, maid.owner))

    def erase(self, uuid: str) -> None:
        """Forget all her lives, so that she would be a newcomer if she came back."""
        newest = self.lineage.newest(uuid)
        for life in newest, *self.lineage.before(newest):
            if life in self.records:
                self.forget(life)
        self.lineage.drop(newest)

    def trim(self) -> None:
        """The oldest go, but no crowd of passers-by pushes out a chat's own maid."""
        revived, self._revived = self._revived, {}
        for newest in dict.fromkeys(map(self.lineage.newest, revived)):
            # A link may bring missed lives with it, and so push that many records past the limit.
            end = OLD_LIVES_KEPT + len(revived) * MAX_EARLIER + 1
            older = islice(self.lineage.before(newest), OLD_LIVES_KEPT, end)
            for uuid in [each for each in older if each in self.records]:
                self.forget(uuid)
        self.lineage.trim()
        if (surplus := len(self.records) - MAX_DEPARTED) > 0:
            for uuid in list(islice((each for each in self.records if not self.is_bound(each)), surplus)):
                self.forget(uuid)
            for uuid in list(islice(self.records, max(0, len(self.records) - MAX_BOUND_DEPARTED))):
                self.forget(uuid)
