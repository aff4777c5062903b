"""Streams for watchers. The mirror pays one append for each reader, however slow that reader is."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import trio

from bridge.errors import Unavailable
from bridge.events import (
    Arrived,
    CatalogChanged,
    CommandEnded,
    Departed,
    Events,
    FrameSeen,
    StateChanged,
    ValuesChanged,
)
from bridge.link.trace import readable
from bridge.service.caller import Caller
from protocol.messages import Changes

Event = dict[str, Any]

MAX_READERS = 64
MAX_QUEUED = 20_000  # Events; for a trace, hundreds of bytes.
EVENTS_AT_ONCE = 100


def describe_command(command: CommandEnded) -> dict[str, Any]:
    return {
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


class Subscription:
    """A bounded queue of events that are made only when the reader gets to them."""

    def __init__(self) -> None:
        self._batches: deque[tuple[int, int, Iterator[Event]]] = deque()
        self._current: Iterator[Event] = iter(())
        self._queued = self._missed = 0
        self._reader = trio.lowlevel.ParkingLot()

    def offer(self, events: Iterator[Event], count: int = 1, weight: int = 0) -> None:
        weight = weight or count
        if self._batches and self._queued + weight > MAX_QUEUED:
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

    def _covers(self, server: str) -> bool:
        return self._server in (None, server) and self._caller.sees_server(server)

    def on_server(self, event: CatalogChanged | StateChanged) -> None:
        if self._covers(event.server):
            type, data = (
                ("link", {"state": event.state}) if isinstance(event, StateChanged) else ("catalog", {})
            )
            self.offer(iter([{"type": type, "server": event.server, "data": data}]))

    def on_maid(self, event: Arrived | Departed | CommandEnded) -> None:
        if (
            self._covers(event.server)
            and self._maid in (None, event.maid)
            and self._caller.sees_owner(event.owner)
        ):
            if isinstance(event, Arrived):
                type, data = "arrival", {"name": event.name, "owner": event.owner}
            elif isinstance(event, Departed):
                type, data = "departure", {"name": event.name, "reason": event.reason}
            else:
                type, data = "command", describe_command(event)
            self.offer(iter([{"type": type, "server": event.server, "maid": event.maid, "data": data}]))

    def on_values(self, event: ValuesChanged) -> None:
        changes = event.changes
        if self._maid is not None:
            changes = {self._maid: changes[self._maid]} if self._maid in changes else {}
        if changes and self._covers(event.server):
            self.offer(self._expand(event, changes), len(changes))

    def _expand(self, event: ValuesChanged, changes: Changes) -> Iterator[Event]:
        for id, values in changes.items():
            if self._keys is not None:
                values = {key: value for key, value in values.items() if key in self._keys}
            if values and self._caller.sees_owner(event.owners[id]):
                yield {"type": "change", "server": event.server, "maid": id, "data": values}


class Trace(Subscription):
    def __init__(self, server: str, token: str | None) -> None:
        super().__init__()
        self._server, self._token = server, token

    def on_frame(self, event: FrameSeen) -> None:
        if event.server == self._server:
            self.offer(self._expand(event), weight=1 + len(event.data) // 200)

    def _expand(self, event: FrameSeen) -> Iterator[Event]:
        frame = readable(event.data, self._token)
        data = {"direction": event.direction, "bytes": len(event.data), "frame": frame}
        yield {"type": "frame", "server": event.server, "data": data}


class Streams:
    def __init__(self, events: Events) -> None:
        self.open: list[Subscription] = []
        self._events = events

    @contextmanager
    def subscribe(self, reader: Watch | Trace) -> Iterator[Subscription]:
        if sum(type(each) is type(reader) for each in self.open) >= MAX_READERS:
            raise Unavailable(f"{MAX_READERS} such streams are open already")
        listeners: list[tuple[Any, Any]]
        if isinstance(reader, Trace):
            listeners = [(FrameSeen, reader.on_frame)]
        else:
            listeners = [(kind, reader.on_maid) for kind in (Arrived, Departed, CommandEnded)]
            listeners += [(kind, reader.on_server) for kind in (CatalogChanged, StateChanged)]
            listeners += [(ValuesChanged, reader.on_values)]
        self.open.append(reader)
        for kind, listener in listeners:
            self._events.listen(kind, listener)
        try:
            yield reader
        finally:
            self.open.remove(reader)
            for kind, listener in listeners:
                self._events.stop_listening(kind, listener)
