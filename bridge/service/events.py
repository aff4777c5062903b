"""Streams for watchers. The mirror pays one append for each reader, however slow that reader is."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import trio

from bridge.errors import Unavailable
from bridge.link.link import Link
from bridge.link.trace import readable
from bridge.mirror.mirror import Mirror
from bridge.mirror.records import Change
from bridge.service.caller import Caller
from protocol.messages import Maid

Event = dict[str, Any]

MAX_READERS = 64
MAX_BATCHES = 512
MAX_QUEUED = 20_000  # Events; for a trace, hundreds of bytes.
EVENTS_AT_ONCE = 100


class Subscription:
    """A bounded queue of events that are made only when the reader gets to them."""

    def __init__(self) -> None:
        self._batches: deque[tuple[int, int, Iterator[Event]]] = deque()
        self._current: Iterator[Event] = iter(())
        self._queued = self._missed = 0
        self._reader = trio.lowlevel.ParkingLot()

    def offer(self, events: Iterator[Event], count: int = 1, weight: int = 0) -> None:
        weight = weight or count
        if self._batches and (self._queued + weight > MAX_QUEUED or len(self._batches) >= MAX_BATCHES):
            self._missed += sum(batch[0] for batch in self._batches)
            self._batches.clear()
            self._queued = 0
        self._batches.append((count, weight, events))
        self._queued += weight
        self._reader.unpark()

    async def next(self) -> list[Event]:
        """Some events, in order. A lone one of type `missed` stands where others were dropped."""
        while True:
            await trio.lowlevel.checkpoint()
            if events := list(islice(self._current, EVENTS_AT_ONCE)):
                return events
            if self._missed:
                count, self._missed = self._missed, 0
                return [{"type": "missed", "server": None, "data": {"count": count}}]
            if self._batches:
                _, weight, self._current = self._batches.popleft()
                self._queued -= weight
            else:
                await self._reader.park()


class Watch(Subscription):
    def __init__(self, caller: Caller, server: str | None, maid: str | None, keys: list[str] | None) -> None:
        super().__init__()
        self._caller, self._server, self._maid = caller, server, maid
        self._keys = None if keys is None else set(keys)

    def covers(self, server: str, id: str | None = None, maid: Maid | None = None) -> bool:
        if self._server not in (None, server):
            return False
        if maid is None:
            return self._caller.sees_server(server)
        return self._maid in (None, id) and self._caller.sees(server, maid)

    def offer_change(self, mirror: Mirror, change: Change) -> None:
        parts: list[dict[str, Any]] = [change.arrived, change.changed, change.left]
        if self._maid is not None:
            parts = [{self._maid: part[self._maid]} if self._maid in part else {} for part in parts]
        if self.covers(mirror.server) and (count := sum(map(len, parts)) + change.new_catalog):
            self.offer(self._expand(mirror, Change(parts[0], parts[1], parts[2], change.new_catalog)), count)

    def _expand(self, mirror: Mirror, change: Change) -> Iterator[Event]:
        server = mirror.server
        event: Callable[..., Event] = partial(dict, server=server)
        if change.new_catalog:
            yield event(type="catalog", data={})
        for id, maid in change.arrived.items():
            if self.covers(server, id, maid):
                yield event(type="arrival", maid=id, data={"name": maid.name, "owner": maid.owner})
        for id, values in change.changed.items():
            if self._keys is not None:
                values = {key: value for key, value in values.items() if key in self._keys}
            gone = mirror.departed.get(id)
            her = gone.maid if gone else mirror.maids.get(id)
            if values and her and self.covers(server, id, her):
                yield event(type="change", maid=id, data=values)
        for id, gone in change.left.items():
            if self.covers(server, id, gone.maid):
                yield event(type="departure", maid=id, data={"name": gone.maid.name, "reason": gone.reason})


class Trace(Subscription):
    def __init__(self, server: str) -> None:
        super().__init__()
        self.server = server


class Events:
    def __init__(self) -> None:
        self._watches: list[Watch] = []
        self._traces: list[Trace] = []

    @contextmanager
    def subscribe(self, subscription: Watch | Trace) -> Iterator[Subscription]:
        readers: list[Any] = self._watches if isinstance(subscription, Watch) else self._traces
        if len(readers) >= MAX_READERS:
            raise Unavailable(f"{MAX_READERS} such streams are open already")
        readers.append(subscription)
        try:
            yield subscription
        finally:
            readers.remove(subscription)

    def change(self, mirror: Mirror, change: Change) -> None:
        for watch in self._watches:
            watch.offer_change(mirror, change)

    def link_state(self, link: Link, state: str) -> None:
        for watch in self._watches:
            if watch.covers(link.config.name):
                watch.offer(iter([{"type": "link", "server": link.config.name, "data": {"state": state}}]))

    def command(self, server: str, id: str, maid: Maid, describe: Callable[[], Event]) -> None:
        for watch in self._watches:
            if watch.covers(server, id, maid):
                watch.offer(iter([{"type": "command", "server": server, "maid": id, "data": describe()}]))

    def frame(self, link: Link, direction: str, data: bytes | str) -> None:
        for trace in self._traces:
            if trace.server == link.config.name:
                trace.offer(_frame_event(link, direction, data), weight=1 + len(data) // 200)


def _frame_event(link: Link, direction: str, data: bytes | str) -> Iterator[Event]:
    frame = {"direction": direction, "bytes": len(data), "frame": readable(data, link.config.token)}
    yield {"type": "frame", "server": link.config.name, "data": frame}
