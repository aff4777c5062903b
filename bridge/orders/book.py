"""The orders that wait, and the ways to find them. No way is through a change of a maid's values."""

import heapq
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import trio
from attrs import evolve, frozen

from bridge.base import when as whens
from bridge.base.errors import StoreError
from bridge.base.store.records import Records
from bridge.base.when import SHORTEST_REPEAT, SINGLE_LASTS, TIME_OF_DAY, When
from bridge.game.link.link import Link
from bridge.game.mirror.targets import Target
from bridge.orders.clock import Clock

MAX_OF_A_MAID = 10
MAX_OF_STRANGERS = 3  # Of those ten, from people who may only ask why, so that they crowd no owner out.
MAX_ORDERS = 50_000
_ONCE = "once:"  # In the index, before the UUID that she had when the order was given.


@frozen
class Giver:
    """All that is needed to ask for him again, so that his rights are judged anew when the order runs."""

    client: str  # Its chat prefix; "" for the socket.
    chat: str | None
    player: str | None  # His UUID then.
    account: str | None  # If he gave one, it alone says who he is when the order runs.
    private: bool
    name: str  # For people to read.
    tell: str | None  # The stored key of the chat that is told what came of it.

    def is_same_as(self, other: "Giver") -> bool:
        """He may give one order from a chat, and the next in the game."""
        mine, theirs = ({each.account, each.player} - {None} or {each.chat} for each in (self, other))
        return self.client == other.client and bool(mine & theirs)


@frozen
class Order:
    id: int
    server: str
    maid: str  # Her newest UUID.
    given_to: str  # Her UUID then. A revival may be a wrong guess, or be lost in a crash.
    name: str
    owner: str  # The one whom she had when it was given.
    tool: str
    args: dict[str, Any]
    when_text: str
    giver: Giver
    made: float
    after: int  # Only an entry of the journal with a higher id makes it due.
    is_a_strangers: bool = False
    next_time: float | None = None
    due_since: float | None = None  # It is due, and waits for her.
    last_due: float | None = None
    is_sent: bool = False  # This is on disk before the game can have it, so that no crash sends it twice.
    runs: int = 0  # Those that have ended.
    has_failed: bool = False
    is_from_backup: bool = False  # `store/backup.py` sets this in a copy.

    @property
    def when(self) -> When:
        return whens.parse(self.when_text)

    @property
    def key(self) -> Target:
        return self.server, self.maid

    @property
    def expires(self) -> float | None:
        return None if self.when.repeats else self.made + SINGLE_LASTS

    def made_due(self, time: float) -> "Order":
        """Unchanged, if that would make a single order run twice, or a repeating one too often."""
        if self.last_due is not None and (
            not self.when.repeats or abs(time - self.last_due) < SHORTEST_REPEAT
        ):
            return self
        return evolve(self, due_since=time, last_due=time)


class Book:
    def __init__(self, records: Records, links: Mapping[str, Link], date: Callable[[], float]) -> None:
        self._records, self._links = records, links
        self._orders = records.shelf("orders", Order)
        self._numbers = records.shelf("order_numbers", int)
        self.clock = Clock(records, date, self._set_times_of_day)
        self._ids: dict[tuple[str, str], dict[int, None]] = {}  # By server, and a UUID or a trigger.
        self._times: list[tuple[float, int]] = []  # A heap. Some times may have gone from their order.
        self._to_look_at: OrderedDict[Target, None] = OrderedDict()
        self._has_work = trio.Event()
        self.put_off: dict[str, dict[Target, None]] = {}  # By server: to be looked at when it is next live.
        self.under_way: set[int] = set()  # Being stored, sent or ended. Nobody else may end these.

    def index_the_stored(self) -> None:
        for order in self:
            self._index(order)
            self.look_at(order.key)

    def __iter__(self) -> Iterator[Order]:
        return iter(list(self._orders.values()))

    def __len__(self) -> int:
        return len(self._orders)

    def get(self, id: int) -> Order | None:
        return self._orders.get(str(id))

    def ids_of(self, key: Target) -> Iterable[int]:
        return self._ids.get(key, ())

    def of_maid(self, key: Target) -> list[Order]:
        return [self._orders[str(id)] for id in self.ids_of(key)]

    def with_trigger(self, server: str, trigger: str) -> list[int]:
        return list(self._ids.get((server, trigger), ()))

    def has_any_with(self, server: str, *triggers: str) -> bool:
        return any((server, each) in self._ids for each in triggers)

    def next_time(self, when: When, after: float) -> float | None:
        ahead = self.clock.ahead if when.trigger == TIME_OF_DAY else 0
        return (date := when.next_time(after + ahead)) and date - ahead

    def _set_times_of_day(self) -> None:
        now = self.clock.now()
        for order in self:
            if order.when.trigger == TIME_OF_DAY and order.next_time is not None:
                self.put(evolve(order, next_time=self.next_time(order.when, now)))

    def is_under_way(self, order: Order) -> bool:
        return order.is_sent or order.id in self.under_way

    def new_id(self) -> int:
        self._numbers["last"] = id = self._numbers.get("last", 0) + 1
        return id

    def put(self, order: Order) -> None:
        if (old := self.get(order.id)) != order:
            if old and old.key != order.key:
                self._unindex(old)
            self._orders[str(order.id)] = order
            self._index(order, old)

    def remove(self, order: Order) -> None:
        if old := self._orders.pop(str(order.id), None):
            self._unindex(old)

    async def replace(self, gone: Sequence[Order], new: Sequence[Order] = ()) -> None:
        """When it returns the change is on disk, and after a `StoreError` nothing has changed."""
        self._swap(gone, new)
        self.under_way.update(each.id for each in new)
        try:
            with trio.CancelScope(shield=True):
                await self._records.save()
        except StoreError:
            self._swap(new, gone)
            raise
        finally:
            self.under_way.difference_update(each.id for each in new)
            for order in (*gone, *new):
                self.look_at(order.key)

    def _swap(self, gone: Sequence[Order], new: Sequence[Order]) -> None:
        for order in gone:
            self.remove(order)
        for order in new:
            self.put(order)

    def follow(self, key: Target) -> None:
        """An order goes with her through a revival, and back if that turns out to be none."""
        for order in self.of_maid(key) + self.of_maid((key[0], _ONCE + key[1])):
            if link := self._links.get(order.server):
                mirror = link.mirror
                lives = [mirror.lineage.newest(each) for each in (order.given_to, order.maid)]
                known = next((id for id in lives if id in mirror.maids or id in mirror.departed), order.maid)
                if known != order.maid:
                    self.put(evolve(order, maid=known))
                if known != key[1]:
                    self.look_at((order.server, known))

    def look_at(self, key: Target) -> None:
        """Have the runner see whether one of her orders can run, or has to end."""
        if key in self._ids or (key[0], _ONCE + key[1]) in self._ids:
            self._to_look_at[key] = None
            self._has_work.set()

    async def next_to_look_at(self) -> Target:
        while not self._to_look_at:
            self._has_work = trio.Event()
            await self._has_work.wait()
        return self._to_look_at.popitem(last=False)[0]

    def whose_time_has_come(self, now: float) -> Iterator[int]:
        """Those that are due by the daemon's clock, or have expired."""
        while self._times and self._times[0][0] <= now:
            yield heapq.heappop(self._times)[1]

    def _index(self, order: Order, old: Order | None = None) -> None:
        for key in _keys_of(order):
            self._ids.setdefault(key, {})[order.id] = None
        for time in _times_of(order) - _times_of(old):
            heapq.heappush(self._times, (time, order.id))
        if len(self._times) > 4 * len(self._orders) + 100:
            self._times = sorted((time, each.id) for each in self for time in _times_of(each))

    def _unindex(self, order: Order) -> None:
        for key in _keys_of(order):
            del self._ids[key][order.id]
            if not self._ids[key]:
                del self._ids[key]


def _keys_of(order: Order) -> set[tuple[str, str]]:
    moved = [_ONCE + order.given_to] if order.given_to != order.maid else []
    return {(order.server, each) for each in (order.maid, order.when.trigger, *moved)}


def _times_of(order: Order | None) -> set[float]:
    return {each for each in (order.next_time, order.expires) if each is not None} if order else set()
