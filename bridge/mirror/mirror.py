"""One server's state. It outlives connections: each brings a new `Receiver`, which it adopts.

The receiver owns the present maids, and merges deltas into them in place. `Mirror.maids` is that same dict,
for reading only, and stays the last receiver's until the next one has a whole snapshot. The mirror owns all
the rest: the departed, the index, and how fresh the values are.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from attrs import evolve

from bridge.clock import Clock
from bridge.events import Arrived, CatalogChanged, Departed, Event, Events, StateChanged, ValuesChanged
from bridge.methods.results import LinkState
from bridge.mirror.bound import Bound, Target
from bridge.mirror.freshness import Polled, Pushed
from bridge.mirror.index import Index, owner_of
from bridge.mirror.records import UNLOADED, UNSEEN, Departure, Freshness
from protocol.messages import Catalog, Category, Changes, FromMod, Maid
from protocol.receiver import Applied, Gap, Receiver, Synced
from protocol.values import difference

MAX_DEPARTED = 5000
MAX_WANTED = 512
_TICK_SAMPLES = 4  # One a second.
_LINK_TROUBLE = {
    "connecting": "the link to the game is down",
    "syncing": "the link to the game is out of step, and is catching up",
    "stale": "the game is not being heard",
}


class Mirror:
    def __init__(self, server: str, clock: Clock, events: Events, bound: Bound) -> None:
        self.server = server
        self.clock = clock
        self.events = events
        self.catalog = Catalog()
        self.maids: Mapping[str, Maid] = {}
        self.departed: dict[str, Departure] = {}  # Oldest first.
        self.index = Index()
        self.counters: Counter[str] = Counter()
        self.receiver = Receiver(clock())  # The present connection's, or the last one's.
        self.connected = False
        self.true_at = -math.inf
        self._bound = bound
        self._polled = Polled()
        self._model: Pushed | Polled = Pushed()
        self._announced = self.state()
        self._ticks: deque[tuple[float, int]] = deque(maxlen=_TICK_SAMPLES)

    # What a link and its dialect call.

    def connect(self, *, polled: bool = False) -> Receiver:
        self.receiver, self.connected = Receiver(self.clock()), True
        self._ticks.clear()
        if polled:
            self._model = self._polled  # What the last connection polled keeps its ages.
        else:
            self._model, self._polled = Pushed(), Polled()
        self.announce_state()
        return self.receiver

    def disconnect(self) -> None:
        self.connected = False
        self.announce_state()

    def is_fed_by(self, receiver: Receiver) -> bool:
        return self.connected and self.receiver is receiver

    def announce_state(self) -> None:
        """Publish the state if it is new. No frame tells of going stale, so the link calls this often."""
        before, self._announced = self._announced, self.state()
        if before != self._announced:
            self.events.publish(StateChanged(self.server, self.events.now(), before, self._announced))

    def feed(self, message: FromMod, at: int) -> Gap | None:
        """Apply a message. A `ProtocolError` leaves the state as it was."""
        receiver, now = self.receiver, self.clock()
        outcome = receiver.receive(message, at, now)
        news: Sequence[Event] = ()
        if type(outcome) is Applied:
            self.counters["deltas"] += 1
            news = self._after_delta(outcome, now)
        elif type(outcome) is Synced:
            self.counters["snapshots"] += 1
            news = self._after_snapshot(now)
        elif type(outcome) is Gap:
            self.counters["gaps"] += 1
            self.announce_state()
            return outcome
        if receiver.in_step:
            self.true_at = receiver.true_at
            if not self._ticks or receiver.true_at - self._ticks[-1][0] >= 0.9:
                self._ticks.append((receiver.true_at, receiver.tick))
        for event in news:  # Last, so that a listener finds the mirror whole.
            self.events.publish(event)
        if type(outcome) is Synced:
            self.announce_state()
        return None

    def confirm(self, uuid: str, category: str, when: float | None) -> None:
        """A poll has shown that this maid's category, as it now stands here, was true at `when`.

        None means that the game cannot give this category, and that its values have been removed.
        """
        if uuid in self.maids:
            self._polled.confirm(uuid, category, when)

    def doubt(self, uuid: str, categories: Iterable[str]) -> None:
        """A command may have changed these: they are not fresh until they are confirmed again."""
        if uuid in self.maids:
            self._polled.doubt(uuid, categories)

    def wanted(self) -> set[str]:
        """The present maids that readers care about. A dialect that has to poll asks for those first."""
        candidates = chain(self._polled.in_use(self.clock()), self._covered_by(self._bound.targets))
        return set(islice((uuid for uuid in candidates if uuid in self.maids), MAX_WANTED))

    def voiced(self) -> list[str]:
        """The present maids whose voice a chat has."""
        return list(
            dict.fromkeys(uuid for uuid in self._covered_by(self._bound.voices) if uuid in self.maids)
        )

    def _covered_by(self, targets: Iterable[Target]) -> Iterator[str]:
        for server, uuid in targets:
            if server == self.server:
                yield uuid
            elif not server:
                yield from self.index.by_owner.get(uuid, ())

    # What readers call.

    def state(self) -> LinkState:
        if not self.connected:
            return "connecting"
        if not self.receiver.in_step:
            return "syncing"
        return "live" if self.clock() - self.true_at <= self._model.max_silence else "stale"

    def freshness(self, uuid: str, categories: Sequence[Category]) -> Freshness:
        """Whether these categories of a known maid are live. With none: whether she can be reached."""
        now = self.clock()
        if gone := self.departed.get(uuid):
            return Freshness(False, now - gone.true_at, gone.why())
        age, why = self._model.age(uuid, categories, now, self.true_at)
        why = _LINK_TROUBLE.get(self.state(), why)
        return Freshness(not why, age, why)

    def note_read(self, uuid: str) -> None:
        self._model.note_read(uuid, self.clock())

    def tick_rate(self) -> float | None:
        """Ticks a second over the last few seconds, where that is known."""
        if len(self._ticks) < 2 or not self._model.counts_ticks or self.state() != "live":
            return None
        (start, first), (end, last) = self._ticks[0], self._ticks[-1]
        return max(0.0, (last - first) / (end - start))

    def paused(self) -> bool:
        return self.tick_rate() is not None and self._ticks[-2][1] == self._ticks[-1][1] == self.receiver.tick

    # What saves and restores maids calls.

    def last_seen(self, uuid: str) -> Departure | None:
        """A record of her that later frames will not change."""
        if maid := self.maids.get(uuid):
            true_at = self._model.all_true_at(uuid, self.true_at)
            return Departure(maid.copy(), self.catalog, UNSEEN, self.true_at, true_at)
        return self.departed.get(uuid)

    def restore(self, uuid: str, departure: Departure) -> None:
        """Take a maid from the store, before any connection."""
        self.index.add(uuid, departure.maid)
        self._keep(uuid, departure)

    def forget(self, uuid: str) -> None:
        self.index.discard(uuid, self.departed.pop(uuid).maid)

    # What a frame does.

    def _after_delta(self, applied: Applied, now: float) -> list[Event]:
        time, changes = self.events.now(), applied.changed
        self.true_at = self.receiver.true_at
        news: list[Event] = []
        if applied.added:
            changes = dict(changes)
            news += self._take(applied.added, applied.replaced, changes, time)
        if changes:
            maids = self.maids
            if applied.removed:
                maids = {uuid: maids.get(uuid) or applied.removed[uuid][0] for uuid in changes}
            news.append(
                ValuesChanged(self.server, time, changes, {uuid: maids[uuid].owner for uuid in changes})
            )
        for uuid, (maid, reason) in applied.removed.items():
            news.append(self._depart(uuid, maid, reason, now, time))
        return news

    def _after_snapshot(self, now: float) -> list[Event]:
        old, new, time = self.maids, self.receiver.maids, self.events.now()
        new_catalog = self.receiver.catalog != self.catalog
        changes: Changes = {}
        news: list[Event] = [CatalogChanged(self.server, time)] if new_catalog else []
        news += self._take(new, old, changes, time)
        if changes:
            news.append(
                ValuesChanged(self.server, time, changes, {uuid: new[uuid].owner for uuid in changes})
            )
        for uuid, gone in list(self.departed.items()):
            if gone.reason == UNSEEN:
                self.departed[uuid] = evolve(gone, reason=UNLOADED)
                news.append(Departed(self.server, time, uuid, gone.maid.owner, gone.maid.name, UNLOADED))
        news += (
            self._depart(uuid, maid, UNLOADED, now, time) for uuid, maid in old.items() if uuid not in new
        )
        self.maids = new
        if new_catalog:  # Else the same object stays, and so does all that was made from it.
            self.catalog = self.receiver.catalog
        return news

    def _take(
        self, maids: Mapping[str, Maid], old: Mapping[str, Maid], changes: Changes, time: float
    ) -> Iterator[Arrived]:
        """Take whole records. Where one replaces a present maid's, what differs goes into `changes`."""
        for uuid, maid in maids.items():
            if before := old.get(uuid):
                if before.values != maid.values:
                    changes[uuid] = difference(before.values, maid.values)
                if before.identity == maid.identity:
                    continue
                entered = False
            elif gone := self.departed.pop(uuid, None):
                before, entered = gone.maid, gone.reason != UNSEEN
            else:
                entered = True
            if before:
                self.index.discard(uuid, before)
            self.index.add(uuid, maid)
            yield Arrived(self.server, time, uuid, maid.owner, maid.name, entered)

    def _depart(self, uuid: str, maid: Maid, reason: str, now: float, time: float) -> Departed:
        self._keep(
            uuid, Departure(maid, self.catalog, reason, now, self._model.all_true_at(uuid, self.true_at))
        )
        self._model.forget(uuid)
        return Departed(self.server, time, uuid, maid.owner, maid.name, reason)

    def _keep(self, uuid: str, departure: Departure) -> None:
        self.departed[uuid] = departure
        if len(self.departed) > MAX_DEPARTED:
            # The oldest goes, but a crowd of passers-by does not push out a chat's own maid.
            oldest = islice(self.departed.items(), MAX_WANTED)
            unbound = (uuid for uuid, gone in oldest if not self._is_bound(uuid, gone.maid))
            self.forget(next(unbound, next(iter(self.departed))))

    def _is_bound(self, uuid: str, maid: Maid) -> bool:
        return (self.server, uuid) in self._bound.targets or ("", owner_of(maid)) in self._bound.targets
