"""The orders that wait, and the ways to find them. No way is through a change of a maid's values."""

import heapq
from collections.abc import Iterator
from typing import Any

import trio
from attrs import evolve, frozen

from bridge.base import when as whens
from bridge.base.when import SHORTEST_REPEAT, SINGLE_LASTS, When
from bridge.chat.records import Records
from bridge.game.mirror.targets import Target

MAX_OF_A_MAID = 10
MAX_OF_STRANGERS = 3  # Of those ten, from people who may only ask why, so that they crowd no owner out.
MAX_ORDERS = 50_000


@frozen
class Giver:
    """All that is needed to ask for him again, so that his rights are judged anew when the order runs."""

    client: str  # Its chat prefix; "" for the socket.
    chat: str | None
    player: str | None  # His UUID, unless he gave an account.
    account: str | None
    private: bool
    name: str  # For people to read.
    tell: str | None  # The stored key of the chat that is told what came of it.

    def is_same_as(self, other: "Giver") -> bool:
        mine, theirs = ((each.client, each.account or each.player or each.chat) for each in (self, other))
        return mine == theirs


@frozen
class Order:
    id: int
    server: str
    maid: str  # Her newest UUID.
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
    def __init__(self, records: Records) -> None:
        self._orders = records.shelf("orders", Order)
        self._numbers = records.shelf("order_numbers", int)
        self._of_maid: dict[Target, dict[int, None]] = {}
        self._with_trigger: dict[Target, dict[int, None]] = {}  # By server and trigger.
        self._times: list[
            tuple[float, int]
        ] = []  # A heap. It may hold times that have gone from their order.
        self.to_look_at: dict[Target, None] = {}
        self.has_work = trio.Event()

    def index_the_stored(self) -> None:
        for order in self:
            self._index(order)

    def __iter__(self) -> Iterator[Order]:
        return iter(list(self._orders.values()))

    def __len__(self) -> int:
        return len(self._orders)

    def get(self, id: int) -> Order | None:
        return self._orders.get(str(id))

    def of_maid(self, key: Target) -> list[Order]:
        return [self._orders[str(id)] for id in self._of_maid.get(key, ())]

    def with_trigger(self, server: str, trigger: str) -> list[Order]:
        return [self._orders[str(id)] for id in self._with_trigger.get((server, trigger), ())]

    def has_any_with(self, server: str, *triggers: str) -> bool:
        return any((server, each) in self._with_trigger for each in triggers)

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

    def look_at(self, key: Target) -> None:
        """Have the runner see whether one of her orders can run, or has to end."""
        if key in self._of_maid:
            self.to_look_at[key] = None
            self.has_work.set()

    def whose_time_has_come(self, now: float) -> Iterator[Order]:
        """Those that are due by the daemon's clock, or have expired."""
        while self._times and self._times[0][0] <= now:
            if order := self.get(heapq.heappop(self._times)[1]):
                yield order

    def _index(self, order: Order, old: Order | None = None) -> None:
        self._of_maid.setdefault(order.key, {})[order.id] = None
        self._with_trigger.setdefault((order.server, order.when.trigger), {})[order.id] = None
        for time in _times_of(order) - _times_of(old):
            heapq.heappush(self._times, (time, order.id))
        if len(self._times) > 4 * len(self._orders) + 100:
            self._times = sorted((time, each.id) for each in self for time in _times_of(each))

    def _unindex(self, order: Order) -> None:
        trigger = order.server, order.when.trigger
        for index, key in ((self._of_maid, order.key), (self._with_trigger, trigger)):
            del index[key][order.id]
            if not index[key]:
                del index[key]


def _times_of(order: Order | None) -> set[float]:
    return {each for each in (order.next_time, order.expires) if each is not None} if order else set()
