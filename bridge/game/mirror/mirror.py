"""One server's state. It outlives connections: each brings a new `Receiver`, which it adopts.

The receiver owns the present maids, and merges deltas into them in place. `Mirror.maids` is that same dict,
for reading only, and stays the last receiver's until the next one has a whole snapshot. The mirror owns all
the rest: the index, how fresh the values are, and, through `Departures`, the maids who have left.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from attrs import evolve
from msgspec.structs import replace

from bridge.base.events import (
    CatalogChanged,
    Departed,
    Event,
    Events,
    GameEvent,
    MaidsMoved,
    StateChanged,
    ValuesChanged,
    WorldOpened,
)
from bridge.base.methods import LinkState
from bridge.base.system.clock import Clock
from bridge.base.text import inline
from bridge.game.mirror.arrivals import Arrivals
from bridge.game.mirror.departed import Departures
from bridge.game.mirror.freshness import Polled, Pushed
from bridge.game.mirror.index import Index, owner_of
from bridge.game.mirror.naming import named, with_names
from bridge.game.mirror.records import DIED, UNLOADED, UNSEEN, Departure, Freshness
from bridge.game.mirror.revival import Revivals
from bridge.game.mirror.targets import BoundTargets, Target
from bridge.game.mirror.worlds import Worlds
from protocol.messages import (
    FEATURE_REVIVALS,
    REMOVED,
    Catalog,
    Category,
    Changes,
    FromMod,
    Hello,
    Maid,
    Stopping,
)
from protocol.receiver import Applied, Gap, Receiver, Synced

MAX_WANTED = 512
DYING_FOR = 5.0  # A maid who is still in the world this long after news of her death is alive after all.
_TICK_SAMPLES = 4  # One a second.
_LINK_TROUBLE = {
    "connecting": "the link to the game is down",
    "syncing": "the link to the game is out of step, and is catching up",
    "stale": "the game is not being heard",
}


class Mirror:
    def __init__(self, server: str, clock: Clock, events: Events, bound: BoundTargets) -> None:
        self.server = server
        self.clock = clock
        self.events = events
        self.catalog = Catalog()
        self.maids: Mapping[str, Maid] = {}
        self.index = Index()
        self.worlds = Worlds(server)
        self.departures = Departures(server, self.index, events, bound)
        self.departed: Mapping[str, Departure] = self.departures.records
        self.lineage = self.departures.lineage
        self.counters: Counter[str] = Counter()
        self.receiver = Receiver(clock())  # The present connection's, or the last one's.
        self.connected = False
        self.stopped = False  # The game has said that it is being closed, and has not said hello since.
        self.true_at = -math.inf
        self._bound = bound
        self._undecided: str | None = (
            None  # The id of a save that passes for the first world, until `_decide`.
        )
        self._revivals = Revivals(
            server,
            self.index,
            self.departures,
            events,
            lambda: self.maids,
            self._is_surely_here,
            lambda: self.world,
        )
        self._revivals_told = False  # By the mod that `maids` came from.
        self._dying: dict[str, float] = {}  # Present maids whose death is known, and since when.
        self._last_event = "", 0  # Its run and its number.
        self._polled = Polled()
        self._model: Pushed | Polled = Pushed()
        self._announced = self.state()
        self._must_trim = False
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
        """Apply a message, and publish what it did. A `ProtocolError` leaves the state as it was."""
        receiver, now, message = self.receiver, self.clock(), with_names(message)
        outcome = receiver.receive(message, at, now)
        news: list[Event] = []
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
        elif type(message) in (Hello, Stopping):
            self.stopped = type(message) is Stopping
            if not self.stopped:
                news = [self._greet_world(receiver.world)]
        if receiver.in_step:
            self.true_at = receiver.true_at
            if not self._ticks or receiver.true_at - self._ticks[-1][0] >= 0.9:
                self._ticks.append((receiver.true_at, receiver.tick))
        for event in news:  # Last, so that a listener finds the mirror whole.
            self.events.publish(event)
        if self._must_trim:
            self._must_trim = False
            self.departures.trim()
        if self._announced != "live" and isinstance(outcome, Applied | Synced):
            self.announce_state()
        return None

    def hear(self, event: GameEvent, her: Maid) -> None:
        """Take an event from the game, and publish it with all that follows from it. `her` has no values."""
        her, uuid, (run, last) = named(her), event.maid, self._last_event
        if event.run == run and event.n <= last:  # It comes again, since the journal has not acknowledged it.
            self.events.publish(replace(event, name=her.name))
            return
        self._last_event = event.run, event.n
        self._decide({uuid: her} if uuid else {})
        happened = self.clock() - (self.events.now() - event.time)
        news: list[Event] = [*self._meet(uuid, her, happened), replace(event, name=her.name)]
        self._claim([uuid])
        # If she is here although she died in an earlier run, a crash has put the world back.
        if event.kind == DIED and (event.run == self.receiver.run or not self._is_surely_here(uuid)):
            news += self._note_death(uuid)
        for each in news:
            self.events.publish(each)
        self.departures.trim()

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
                yield self.lineage.newest(uuid)
            elif not server:
                yield from self.index.by_owner.get(uuid, ())

    # What readers call.

    @property
    def world(self) -> str:
        """The key of the world that was opened last, in which all of `maids` are."""
        return self.worlds.last

    def world_of(self, uuid: str) -> str:
        return gone.world if (gone := self.departed.get(uuid)) else self.world

    def is_open(self, world: str) -> bool:
        return self.connected and world == self.world

    def maids_in(self, world: str) -> list[str]:
        """Each under her newest UUID."""
        uuids = chain(self.maids, self.departed)
        return [each for each in uuids if self.world_of(each) == world and each not in self.lineage.replaced]

    def worlds_with(self, target: Target) -> set[str]:
        """Those that have this maid, or a maid of this owner."""
        uuids = self._covered_by([target])
        return set(map(self.world_of, uuids if len(self.worlds) > 1 else islice(uuids, 1)))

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
            is_closed = gone.reason == UNSEEN and gone.world != self.world
            why = _LINK_TROUBLE["connecting"] if is_closed else gone.why()
            if replacement := self.lineage.replaced.get(uuid):
                surely = "has probably" if replacement.guessed else "has"
                why += f"; she {surely} come back with the id {inline(self.lineage.newest(uuid), 60)}"
            return Freshness(False, now - gone.true_at, why)
        age, why = self._model.age(uuid, categories, now, self.true_at)
        why = _LINK_TROUBLE.get(self.state(), why)
        return Freshness(not why, age, why)

    def successor(self, uuid: str) -> str:
        """The next life of a replaced maid that has a record. We may have missed some."""
        while replacement := self.lineage.replaced.get(uuid):
            if (uuid := replacement.new) in self.departed:
                break
        return uuid

    def note_read(self, uuid: str) -> None:
        if self._model is self._polled:
            self._polled.note_read(uuid, self.clock())

    def tick_rate(self) -> float | None:
        """Ticks a second over the last few seconds, where that is known."""
        if len(self._ticks) < 2 or not self._model.counts_ticks or self.state() != "live":
            return None
        (start, first), (end, last) = self._ticks[0], self._ticks[-1]
        return max(0.0, (last - first) / (end - start))

    def paused(self) -> bool:
        return self.tick_rate() is not None and self._ticks[-2][1] == self._ticks[-1][1] == self.receiver.tick

    # What the journal calls.

    def last_seen(self, uuid: str) -> Departure | None:
        """A record of her that later frames will not change."""
        if maid := self.maids.get(uuid):
            dying, true_at = self._is_dying(uuid), self._model.all_true_at(uuid, self.true_at)
            reason, told = DIED if dying else UNSEEN, self._revivals_told
            return Departure(
                maid.copy(), self.catalog, reason, self.true_at, true_at, self.world, dying, told
            )
        return self.departed.get(uuid)

    def restore(self, uuid: str, departure: Departure) -> None:
        """Take a maid from the store, before any connection."""
        self.departures.records[uuid] = departure = evolve(departure, maid=named(departure.maid))
        self.index.add(uuid, departure.maid)

    def forget_world(self, key: str) -> None:
        """It must not be open."""
        if key == self.world:
            self._close_world()
        for uuid in [uuid for uuid, gone in self.departed.items() if gone.world == key]:
            self.departures.erase(uuid)
        self.worlds.drop(key)

    # What a change of world does.

    def _greet_world(self, id: str | None) -> WorldOpened:
        key, self._undecided = self.worlds.key_for(id), None
        if key not in self.worlds and self.worlds.lacks_id(self.server):
            if self.maids_in(self.server):
                key, id, self._undecided = self.server, None, id
            elif len(self.worlds) == 1:
                key = self.server
        return self._open_world(key, id)

    def _decide(self, reported: Mapping[str, Maid]) -> None:
        """A save is the first world if the first maids that it reports include one of that world's.

        Until it reports any it has nothing to hide, and an empty server must go on showing the stored maids.
        """
        if self._undecided is None or not reported:
            return
        id, self._undecided = self._undecided, None
        lives = (life for uuid, her in reported.items() for life in (uuid, her.was or "", *her.earlier))
        stored = {uuid for uuid, gone in self.departed.items() if gone.world == self.server}
        stored.update(() if self._has_snapshot else self.maids)
        is_first = any(self.lineage.newest(life) in stored for life in lives)
        self.events.publish(self._open_world(self.server if is_first else self.worlds.key_for(id), id))

    @property
    def _has_snapshot(self) -> bool:
        """Whether `maids` is from this connection."""
        return self.connected and self.maids is self.receiver.maids

    def _open_world(self, key: str, id: str | None) -> WorldOpened:
        is_other, is_new = key != self.world, key not in self.worlds and not self._has_snapshot
        if is_other and not self._has_snapshot:
            self._close_world()
        self.worlds.open(key, id, time := self.events.now())
        return WorldOpened(self.server, time, is_other, is_new)

    def _close_world(self) -> None:
        """Its maids have not left it, so nothing is published. They are kept as after a restart."""
        for uuid in self.maids:
            if record := self.last_seen(uuid):
                self.departures.add(uuid, record)
            self._model.forget(uuid)
        self.maids = {}
        self._dying.clear()

    def _claim(self, uuids: Iterable[str]) -> None:
        """A maid belongs to the world that reported her last, with all her lives. Her entries follow."""
        if len(self.worlds) == 1:
            return
        moving: dict[str, dict[str, Departure]] = {}  # By the world that they were in.
        for life in (life for uuid in uuids for life in (uuid, *self.lineage.before(uuid))):
            if (gone := self.departed.get(life)) and gone.world != self.world:
                moving.setdefault(gone.world, {})[life] = gone
        for before, records in moving.items():
            if is_whole := self.worlds.lacks_id(before):
                records = {uuid: gone for uuid, gone in self.departed.items() if gone.world == before}
            for life, gone in records.items():
                self.departures.add(life, evolve(gone, world=self.world))
            owners = frozenset(filter(None, (owner_of(gone.maid) for gone in records.values())))
            self.events.publish(
                MaidsMoved(self.server, self.events.now(), before, self.world, owners, is_whole)
            )

    # What an event does.

    def _meet(self, uuid: str, her: Maid, happened: float) -> list[Event]:
        """She may be revived and killed between two deltas. Then only her events tell of that life."""
        known = self.maids.get(uuid) or (gone.maid if (gone := self.departed.get(uuid)) else None)
        if known and (her.was or her.earlier) and not (known.was or known.earlier):
            return [*self._revivals.by_was(uuid, her)]  # Her state did not say who she was.
        if self._revivals.knows(uuid) or not (revived := list(self._revivals.by_was(uuid, her))):
            return []
        told, catalog = FEATURE_REVIVALS in self.receiver.features, self.catalog
        self.index.add(uuid, her)
        self.departures.add(
            uuid,
            Departure(her, catalog, UNLOADED, happened, happened, self.world, False, told, glimpsed=True),
        )
        return [
            replace(revived[0], time=self.events.now() - (self.clock() - happened)),
            *self._revivals.by_heirs(uuid, her),
        ]

    def _note_death(self, uuid: str) -> list[Event]:
        """That may come before or after the frame in which she leaves."""
        if uuid in self.maids:
            self._dying[uuid] = self.clock()
        gone = self.departed.get(uuid)
        if gone is None or gone.reason == DIED:
            return []
        told = gone.revival_told or FEATURE_REVIVALS in self.receiver.features
        self.departures.add(uuid, evolve(gone, reason=DIED, seen=True, revival_told=told))
        departed = Departed(self.server, self.events.now(), uuid, gone.maid.owner, gone.maid.name, DIED, True)
        return [departed, *self._revivals.by_late_death(uuid, self.clock())]

    def _is_surely_here(self, uuid: str) -> bool:
        """Until a snapshot has come, `maids` is what an earlier connection left."""
        return uuid in self.maids and self.receiver.in_step and not self._is_dying(uuid)

    def _is_dying(self, uuid: str) -> bool:
        return uuid in self._dying and self.true_at <= self._dying[uuid] + DYING_FOR

    # What a frame does.

    def _after_delta(self, applied: Applied, now: float) -> list[Event]:
        self.true_at = self.receiver.true_at
        maids, changes, time = self.maids, applied.changed, self.events.now()
        if not (applied.added or applied.removed):  # The usual frame.
            return self._values_changed(changes, maids, time)
        self._decide(applied.added)
        arrivals = Arrivals(self.index, self.departures)
        self._claim(applied.added)
        arrivals.take(applied.added, applied.replaced, changes := dict(changes))
        changed = {uuid: maids.get(uuid) or applied.removed[uuid][0] for uuid in changes}
        news = self._values_changed(changes, changed, time)
        for uuid, (maid, reason) in applied.removed.items():
            seen = reason != UNLOADED or self._model.sees_unloads
            news.append(self._depart(uuid, maid, reason, seen, now, time))
        news += self._find_revivals(applied.added, arrivals, now)
        return [*arrivals.events(self.server, time, applied.added), *news]

    def _after_snapshot(self, now: float) -> list[Event]:
        self._decide(self.receiver.maids)
        old, new, time = self.maids, self.receiver.maids, self.events.now()
        changes: Changes = {}
        arrivals = Arrivals(self.index, self.departures)
        self._claim(new)
        arrivals.take(new, old, changes)
        news = self._values_changed(changes, new, time)
        for uuid, gone in list(self.departed.items()):
            if gone.reason == UNSEEN and gone.world == self.world:
                self.departures.add(uuid, evolve(gone, reason=UNLOADED))
                news.append(
                    Departed(self.server, time, uuid, gone.maid.owner, gone.maid.name, UNLOADED, False)
                )
        for uuid, maid in old.items():
            if uuid not in new:
                news.append(self._depart(uuid, maid, UNLOADED, False, now, time))
        self.maids, self._must_trim = new, True
        self._dying.clear()
        self._revivals_told = FEATURE_REVIVALS in self.receiver.features
        news += self._find_revivals(new, arrivals, now)
        first: list[Event] = []
        if self.receiver.catalog != self.catalog:  # Else all that was made from the old object stays.
            self.catalog = self.receiver.catalog
            first.append(CatalogChanged(self.server, time))
        return [*first, *arrivals.events(self.server, time, new), *news]

    def _find_revivals(self, arrived: Mapping[str, Maid], arrivals: Arrivals, now: float) -> Iterator[Event]:
        for uuid in sorted(arrived.keys() & self.lineage.replaced.keys()):
            yield from self._revivals.by_return(uuid, arrived[uuid])
        for uuid in arrivals.with_was:
            yield from self._revivals.by_was(uuid, arrived[uuid])
        yield from self._revivals.by_name(arrivals.newcomers, now)
        self._claim(arrivals.with_was)

    def _values_changed(self, changes: Changes, maids: Mapping[str, Maid], time: float) -> list[Event]:
        if not changes:
            return []
        return [ValuesChanged(self.server, time, changes, [maids[uuid].owner for uuid in changes])]

    def _depart(self, uuid: str, maid: Maid, reason: str, seen: bool, now: float, time: float) -> Departed:
        if reason == UNLOADED and self._is_dying(uuid):
            reason, seen = DIED, True
        true_at = self._model.all_true_at(uuid, self.true_at)
        gone = Departure(maid, self.catalog, reason, now, true_at, self.world, seen, self._revivals_told)
        if reason == REMOVED and self.receiver.run:
            gone = evolve(gone, removed_at=(self.receiver.run, self.receiver.tick))
        self.departures.add(uuid, gone)
        self._model.forget(uuid)
        self._dying.pop(uuid, None)
        self._must_trim = True
        return Departed(self.server, time, uuid, maid.owner, maid.name, reason, seen)
