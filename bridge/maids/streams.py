"""Streams for watchers. A publisher pays one append for each reader, however slow that reader is."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, Generic, TypeVar

import trio
from msgspec.structs import astuple

from bridge.base.errors import Unavailable
from bridge.base.events import (
    Arrived,
    CatalogChanged,
    CommandEnded,
    Departed,
    Events,
    FrameSeen,
    Revived,
    StateChanged,
    ValuesChanged,
)
from bridge.base.methods import (
    ArrivalData,
    CommandRecord,
    DepartureData,
    FrameEvent,
    MissedEvent,
    WatchEvent,
)
from bridge.game.link.trace import readable
from bridge.maids.caller import Caller
from protocol.messages import Changes

MAX_STREAMS = 64  # Of each kind, for each client.
MAX_QUEUED_BYTES = 16 * 1024 * 1024  # For all the readers of one client together.
ITEMS_AT_ONCE = 100
BYTES_AT_ONCE = 256 * 1024
# Estimates of memory. A string takes up to 4 bytes a character, and the objects around an item 300 more.
_CHARACTER_BYTES = 4
_VALUE_BYTES = 80
_ITEM_BYTES = 300

T = TypeVar("T")
Listeners = Sequence[tuple[Any, Callable[[Any], None]]]


def describe_command(caller: Caller, command: CommandEnded) -> CommandRecord:
    described: CommandRecord = {
        "at": round(command.time, 3),
        "who": command.who,
        "server": command.server,
        "maid": command.maid,
        "name": command.name,
        "tool": command.tool,
        "args": command.args,
        "code": command.code,
        "seconds": round(command.seconds, 4),
    }
    if caller.sees_chats_of(command.chat_prefix):
        described["chat"], described["player"] = command.chat, command.player
    return described


class Reader(Generic[T]):
    """A bounded queue of items, which may be made only when the reader gets to them."""

    listeners: Listeners = ()

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.queued_bytes = 0
        self.siblings: list[Reader[Any]] = [self]  # The open readers of the same client, this one included.
        self._batches: deque[tuple[int, int, Iterator[T]]] = deque()  # Count, bytes and items.
        self._missed = 0
        self._waiting = trio.lowlevel.ParkingLot()

    def offer(self, items: Iterable[T], count: int, size: int) -> None:
        """When a client's readers hold too much, the slowest of them loses its queue."""
        while sum(each.queued_bytes for each in self.siblings) > MAX_QUEUED_BYTES:
            max(self.siblings, key=lambda each: each.queued_bytes)._drop_queue()
        self._batches.append((count, size, iter(items)))
        self.queued_bytes += size
        self._waiting.unpark()

    def _drop_queue(self) -> None:
        self._missed += sum(count for count, _, _ in self._batches)
        self._batches.clear()
        self.queued_bytes = 0

    async def next(self) -> Sequence[T | MissedEvent]:
        """Some items, in order. A lone one of the type `missed` stands where others were dropped."""
        while True:
            await trio.lowlevel.checkpoint()
            if self._missed:
                count, self._missed = self._missed, 0
                return [{"type": "missed", "server": None, "data": {"count": count}}]
            if not self._batches:
                await self._waiting.park()
            elif items := self._take():
                return items

    def _take(self) -> list[T]:
        items: list[T] = []
        room = BYTES_AT_ONCE
        while self._batches and len(items) < ITEMS_AT_ONCE and room > 0:
            count, size, batch = self._batches[0]
            item_size = size // count + 1
            wanted = min(ITEMS_AT_ONCE - len(items), room // item_size + 1)
            items += (taken := list(islice(batch, wanted)))
            room -= len(taken) * item_size
            if len(taken) < wanted or count == 1:
                self._batches.popleft()
                self.queued_bytes -= size
        return items


class Watch(Reader[WatchEvent]):
    def __init__(self, caller: Caller, server: str | None, maid: str | None, keys: list[str] | None) -> None:
        super().__init__(caller)
        self._server, self._maid = server, maid
        self._keys = None if keys is None else set(keys)
        self.listeners = [
            *((kind, self._on_maid) for kind in (Arrived, Departed, CommandEnded)),
            *((kind, self._on_server) for kind in (CatalogChanged, StateChanged)),
            (ValuesChanged, self._on_values),
            (Revived, self._on_revival),
        ]

    def _covers(self, server: str) -> bool:
        return self._server in (None, server) and self.caller.sees_server(server)

    def _on_server(self, event: CatalogChanged | StateChanged) -> None:
        if not self._covers(event.server):
            return
        item: WatchEvent = {"type": "catalog", "server": event.server, "data": {}}
        if isinstance(event, StateChanged):
            item = {"type": "link", "server": event.server, "data": {"state": event.state}}
        self.offer([item], 1, _ITEM_BYTES)

    def _on_maid(self, event: Arrived | Departed | CommandEnded) -> None:
        server, maid, name = event.server, event.maid, event.name
        if not (self._covers(server) and self._maid in (None, maid) and self.caller.sees_owner(event.owner)):
            return
        item: WatchEvent
        if isinstance(event, Arrived):
            arrival: ArrivalData = {"name": name, "owner": event.owner}
            item = {"type": "arrival", "server": server, "maid": maid, "data": arrival}
        elif isinstance(event, Departed):
            departure: DepartureData = {"name": name, "reason": event.reason, "seen": event.seen}
            item = {"type": "departure", "server": server, "maid": maid, "data": departure}
        else:
            command = describe_command(self.caller, event)
            item = {"type": "command", "server": server, "maid": maid, "data": command}
        texts = (each for each in astuple(event) if isinstance(each, str))
        self.offer([item], 1, _ITEM_BYTES + sum(map(len, texts)))

    def _on_revival(self, event: Revived) -> None:
        """A watch of one maid goes on under her new UUID."""
        if event.was == self._maid and event.server == self._server:
            self._maid = event.maid
            self._on_maid(Arrived(event.server, event.time, event.maid, event.owner, event.name, "new"))

    def _on_values(self, event: ValuesChanged) -> None:
        if not self._covers(event.server):
            return
        changes = event.changes
        if self.caller.owners is not None:
            owned = zip(changes.items(), event.owners, strict=True)
            changes = {id: values for (id, values), owner in owned if self.caller.sees_owner(owner)}
        if self._maid is not None:
            changes = {self._maid: changes[self._maid]} if self._maid in changes else {}
        if changes:
            self.offer(self._expand(event.server, changes), len(changes), _size(changes))

    def _expand(self, server: str, changes: Changes) -> Iterator[WatchEvent]:
        for id, values in changes.items():
            if self._keys is not None:
                values = {key: value for key, value in values.items() if key in self._keys}
            if values:
                yield {"type": "change", "server": server, "maid": id, "data": values}


def _size(changes: Changes) -> int:
    values = list(filter(None, chain.from_iterable(map(dict.values, changes.values()))))
    return len(changes) * _ITEM_BYTES + len(values) * _VALUE_BYTES + sum(map(len, values)) * _CHARACTER_BYTES


class Trace(Reader[FrameEvent]):
    def __init__(self, caller: Caller, server: str, token: str | None) -> None:
        super().__init__(caller)
        self._server, self._token = server, token
        self.listeners = [(FrameSeen, self._on_frame)]

    def _on_frame(self, event: FrameSeen) -> None:
        if event.server == self._server:
            self.offer(self._expand(event), 1, _ITEM_BYTES + event.data.__sizeof__())

    def _expand(self, event: FrameSeen) -> Iterator[FrameEvent]:
        frame = readable(event.data, self._token)
        yield {
            "type": "frame",
            "server": event.server,
            "data": {"direction": event.direction, "bytes": len(event.data), "frame": frame},
        }


class Streams:
    """The open streams. Each client has limits of its own, so that none can use up another's."""

    def __init__(self, events: Events) -> None:
        self.open: Counter[tuple[str, type]] = Counter()  # By the client's chat prefix, and the kind.
        self._events = events
        self._readers: dict[str, list[Reader[Any]]] = {}

    @contextmanager
    def counted(self, caller: Caller, stream: T) -> Iterator[T]:
        key = caller.chat_prefix, type(stream)
        if self.open[key] >= MAX_STREAMS:
            raise Unavailable(f"this client has {MAX_STREAMS} such streams open already")
        self.open[key] += 1
        try:
            yield stream
        finally:
            self.open -= {key: 1}

    @contextmanager
    def follow(self, reader: Reader[T]) -> Iterator[Reader[T]]:
        with self.counted(reader.caller, reader):
            reader.siblings = self._readers.setdefault(reader.caller.chat_prefix, [])
            reader.siblings.append(reader)
            for kind, listener in reader.listeners:
                self._events.listen(kind, listener)
            try:
                yield reader
            finally:
                reader.siblings.remove(reader)
                for kind, listener in reader.listeners:
                    self._events.stop_listening(kind, listener)
