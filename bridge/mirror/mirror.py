"""One server's state. It outlives connections: each brings a new `Receiver`, which it adopts."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable
from itertools import chain, islice

from attrs import evolve

from bridge.clock import Clock
from bridge.mirror.index import Index
from bridge.mirror.interest import Interest
from bridge.mirror.records import UNLOADED, UNSEEN, Change, Departure
from protocol.limits import MAX_LAG
from protocol.messages import Catalog, FromMod, Maid
from protocol.receiver import Applied, Gap, Receiver, Synced
from protocol.values import difference

STATES = ("connecting", "syncing", "live", "stale")
MAX_DEPARTED = 5000
MAX_POLLED_AGE = 5.0
MAX_WANTED = 512
_TICK_SAMPLES = 4  # One a second.


class Mirror:
    def __init__(self, server: str, clock: Clock) -> None:
        self.server = server
        self.clock = clock
        self.catalog = Catalog()
        self.maids: dict[str, Maid] = {}
        self.departed: dict[str, Departure] = {}  # Oldest first.
        self.index = Index()
        self.interest = Interest()
        self.counters: Counter[str] = Counter()
        self.on_change: Callable[[Mirror, Change], None] = lambda mirror, change: None
        self.on_step: Callable[[], None] = lambda: None  # It connected, fell out of step, or got in step.
        self.receiver = Receiver(clock())  # The present connection's, or the last one's.
        self.connected = False
        self.true_at = -math.inf
        # With a dialect that polls: maid -> category -> when it was true. Else None.
        self.read_at: dict[str, dict[str, float]] | None = None
        self.doubted: dict[str, set[str]] = {}  # Categories not read since a command for her.
        self._ticks: deque[tuple[float, int]] = deque(maxlen=_TICK_SAMPLES)

    # What a dialect calls.

    def connect(self, *, polled: bool = False) -> Receiver:
        self.receiver, self.connected = Receiver(self.clock()), True
        self._ticks.clear()
        if polled != (self.read_at is not None):
            self.read_at, self.doubted = {} if polled else None, {}
        self.on_step()
        return self.receiver

    def disconnect(self) -> None:
        self.connected = False

    def is_fed_by(self, receiver: Receiver) -> bool:
        return self.connected and self.receiver is receiver

    def feed(self, message: FromMod, at: int) -> Gap | None:
        """Apply a message. A `ProtocolError` leaves the state as it was."""
        receiver, now = self.receiver, self.clock()
        outcome = receiver.receive(message, at, now)
        change = None
        if type(outcome) is Applied:
            self.counters["deltas"] += 1
            change = self._after_delta(outcome, now)
        elif type(outcome) is Synced:
            self.counters["snapshots"] += 1
            change = self._after_snapshot(now)
        elif type(outcome) is Gap:
            self.counters["gaps"] += 1
            self.on_step()
            return outcome
        if receiver.in_step:
            self.true_at = receiver.true_at
            if not self._ticks or receiver.true_at - self._ticks[-1][0] >= 0.9:
                self._ticks.append((receiver.true_at, receiver.tick))
        if change:
            self.on_change(self, change)
        if type(outcome) is Synced:
            self.on_step()
        return None

    def confirm(self, uuid: str, category: str, when: float) -> None:
        """This maid's category, as it now stands here, was true at `when`."""
        assert self.read_at is not None
        if uuid in self.maids:
            self.read_at.setdefault(uuid, {})[category] = when
            self.doubted.get(uuid, set()).discard(category)

    def doubt(self, uuid: str, categories: Iterable[str]) -> None:
        """A command may have changed these: they are not fresh until they are confirmed again."""
        if uuid in self.maids:
            self.doubted.setdefault(uuid, set()).update(categories)

    def wanted(self) -> set[str]:
        """The present maids that readers care about."""
        interest, owned = self.interest, self.index.by_owner
        candidates = chain(
            interest.read_lately(self.clock()),
            interest.bound_maids,
            chain.from_iterable(owned.get(owner, ()) for owner in interest.bound_owners),
        )
        return set(islice((uuid for uuid in candidates if uuid in self.maids), MAX_WANTED))

    # What readers call.

    def state(self) -> str:
        if not self.connected:
            return "connecting"
        if not self.receiver.in_step:
            return "syncing"
        limit = MAX_LAG if self.read_at is None else MAX_POLLED_AGE
        return "live" if self.clock() - self.true_at <= limit else "stale"

    def tick_rate(self) -> float | None:
        """Ticks a second over the last few seconds, where that is known."""
        if len(self._ticks) < 2 or self.read_at is not None or self.state() != "live":
            return None
        (start, first), (end, last) = self._ticks[0], self._ticks[-1]
        return max(0.0, (last - first) / (end - start))

    def paused(self) -> bool:
        return self.tick_rate() is not None and self._ticks[-2][1] == self._ticks[-1][1] == self.receiver.tick

    def seen_at(self, uuid: str) -> float:
        """When all of a present maid's values were last known to be true."""
        if self.read_at is None:
            return self.true_at
        return min(self.read_at.get(uuid, {}).values(), default=self.true_at)

    def restore(self, uuid: str, departure: Departure) -> None:
        """Take a maid from the store, before any connection."""
        self.index.add(uuid, departure.maid)
        self._keep(uuid, departure)

    def _after_delta(self, applied: Applied, now: float) -> Change:
        for uuid, maid in applied.replaced.items():
            self.index.discard(uuid, maid)
        for uuid, maid in applied.added.items():
            self._arrive(uuid, maid)
        self.true_at = self.receiver.true_at
        left = {uuid: self._depart(uuid, maid, why, now) for uuid, (maid, why) in applied.removed.items()}
        if not applied.replaced:
            return Change(applied.added, applied.changed, left)
        change = Change({}, dict(applied.changed), left)
        for uuid, maid in applied.added.items():
            _compare(uuid, applied.replaced.get(uuid), maid, change)
        return change

    def _after_snapshot(self, now: float) -> Change:
        old, new, catalog = self.maids, self.receiver.maids, self.receiver.catalog
        change = Change(new_catalog=catalog != self.catalog)
        for uuid, maid in new.items():
            if before := old.get(uuid):
                self.index.discard(uuid, before)
            self._arrive(uuid, maid)
            _compare(uuid, before, maid, change)
        for uuid, gone in list(self.departed.items()):
            if gone.reason == UNSEEN:
                self.departed[uuid] = change.left[uuid] = evolve(gone, reason=UNLOADED)
        for uuid, maid in old.items():
            if uuid not in new:
                change.left[uuid] = self._depart(uuid, maid, UNLOADED, now)
        self.maids = new
        if change.new_catalog:  # Else the same object stays, and so does all that was made from it.
            self.catalog = catalog
        return change

    def _arrive(self, uuid: str, maid: Maid) -> None:
        if gone := self.departed.pop(uuid, None):
            self.index.discard(uuid, gone.maid)
        self.index.add(uuid, maid)

    def _depart(self, uuid: str, maid: Maid, reason: str, now: float) -> Departure:
        departure = Departure(maid, self.catalog, reason, now, self.seen_at(uuid))
        if self.read_at is not None:
            self.read_at.pop(uuid, None)
            self.doubted.pop(uuid, None)
        self._keep(uuid, departure)
        return departure

    def _keep(self, uuid: str, departure: Departure) -> None:
        self.departed[uuid] = departure
        if len(self.departed) > MAX_DEPARTED:
            # The oldest goes, but a crowd of passers-by does not push out a chat's own maid.
            oldest = islice(self.departed.items(), MAX_WANTED)
            unbound = (uuid for uuid, gone in oldest if not self.interest.is_bound(uuid, gone.maid))
            self.forget(next(unbound, next(iter(self.departed))))

    def forget(self, uuid: str) -> None:
        self.index.discard(uuid, self.departed.pop(uuid).maid)


def _compare(uuid: str, old: Maid | None, new: Maid, change: Change) -> None:
    """Put into `change` how a whole new record differs from the one that it replaces."""
    if old is None or (old.name, old.owner) != (new.name, new.owner):
        change.arrived[uuid] = new
    if old is not None and old.values != new.values:
        change.changed[uuid] = difference(old.values, new.values)
